import type { ApiEvent, OutputOf } from '../../shared/contract';
import { byUrgency, type Need, type TeamSummary } from '../../shared/views';
import { Pacer } from '../store/pacer';
import { mapLimited } from '../lib/concurrency';
import { Listeners, watchAll, watchFolder, type Stop } from '../store/watch';
import type { Home } from '../store/home';
import { byNewest, type Directory } from './directory';

const PAUSE_MS = 100;

interface Entry {
  stop: Stop;
  stale: boolean;
  summary?: TeamSummary;
  needs: Need[];
}

type Emit = (event: ApiEvent) => void;

/** Gives a way to watch all teams. However many connections do, each change is read once. */
export function sharedOverview(
  home: Home,
  directory: Directory,
): (emit: Emit) => Promise<{ first: OutputOf<'teams.watch'>; stop: Stop }> {
  let current: Overview;
  const listeners: Listeners<ApiEvent> = new Listeners(async () => {
    const overview = (current = new Overview(home, directory, (event) => listeners.emit(event)));
    await overview.start().catch(async (error: unknown) => {
      await overview.stop();
      throw error;
    });
    return () => overview.stop();
  });
  return async (emit) => {
    const stop = await listeners.add(emit);
    return { first: current.latest, stop };
  };
}

/** Keeps the list of all teams and their needs, and announces each when it changes. */
class Overview {
  latest: OutputOf<'teams.watch'> = { teams: [], needs: [] };
  readonly #entries = new Map<string, Entry>();
  readonly #pacer = new Pacer(PAUSE_MS, () => this.#announce());
  /** Dropped when their files change, also during the reading, and so read again. */
  #claudeTeams?: Promise<TeamSummary[]>;
  #sent = { teams: '', needs: '' };
  #unwatch?: Stop;

  constructor(
    private readonly home: Home,
    private readonly directory: Directory,
    private readonly emit: Emit,
  ) {}

  async start(): Promise<void> {
    this.#unwatch = await watchAll([
      watchFolder(this.home.teamsDir, () => this.#pacer.request()),
      this.directory.claudeCode.watch(() => {
        this.#claudeTeams = undefined;
        this.#pacer.request();
      }),
    ]);
    const first = (this.latest = await this.#read());
    this.#sent = { teams: JSON.stringify(first.teams), needs: JSON.stringify(first.needs) };
    this.#pacer.start();
  }

  async stop(): Promise<void> {
    await this.#pacer.stop();
    await Promise.all([
      this.#unwatch?.(),
      ...[...this.#entries.values()].map(({ stop }) => stop()),
    ]);
  }

  async #announce(): Promise<void> {
    const { teams, needs } = (this.latest = await this.#read());
    const text = { teams: JSON.stringify(teams), needs: JSON.stringify(needs) };
    if (text.teams !== this.#sent.teams) this.emit({ type: 'teams', teams });
    if (text.needs !== this.#sent.needs) this.emit({ type: 'needs', needs });
    this.#sent = text;
  }

  async #read(): Promise<OutputOf<'teams.watch'>> {
    const names = await this.home.folderNames();
    for (const [name, { stop }] of this.#entries) {
      if (names.includes(name)) continue;
      this.#entries.delete(name);
      await stop();
    }
    const [entries, claudeTeams] = await Promise.all([
      mapLimited(names, (name) => this.#refresh(name)),
      this.#readClaudeTeams(),
    ]);
    const kumikiTeams = entries.flatMap(({ summary }) => summary ?? []);
    return {
      teams: [...kumikiTeams.sort(byNewest), ...claudeTeams.toSorted(byNewest)],
      needs: entries.flatMap(({ needs }) => needs).sort(byUrgency),
    };
  }

  #readClaudeTeams(): Promise<TeamSummary[]> {
    return (this.#claudeTeams ??= this.directory.claudeCode.list().catch((error: unknown) => {
      this.#claudeTeams = undefined;
      throw error;
    }));
  }

  /** Reads a team again only if its files have changed. */
  async #refresh(name: string): Promise<Entry> {
    let entry = this.#entries.get(name);
    if (!entry) {
      const stop = await this.home.team(name).watchFiles(() => {
        const known = this.#entries.get(name);
        if (known) known.stale = true;
        this.#pacer.request();
      });
      this.#entries.set(name, (entry = { stop, stale: true, needs: [] }));
    }
    if (entry.stale) {
      entry.stale = false;
      Object.assign(entry, await this.directory.describe(name, { needs: true }));
    }
    return entry;
  }
}
