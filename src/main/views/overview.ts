import type { OutputOf } from '../../shared/contract';
import type { Need, TeamSummary } from '../../shared/views';
import { Pacer } from '../lib/pacer';
import { mapInSlices } from '../lib/concurrency';
import { watchAll, watchFolder, type Stop } from '../store/watch';
import type { ApiContext } from '../runtime/context';
import { byNewest, type Directory } from './directory';
import { byUrgency } from './needs';

const PAUSE_MS = 100;

interface Entry {
  stop: Stop;
  stale: boolean;
  summary?: TeamSummary;
  needs: Need[];
}

/** Keeps the list of all teams and their needs, and announces each when it changes. */
export class Overview {
  readonly #entries = new Map<string, Entry>();
  readonly #pacer = new Pacer(PAUSE_MS, () => this.#announce());
  /** Dropped when their files change, also during the reading, and so read again. */
  #claudeTeams?: Promise<TeamSummary[]>;
  #sent = { teams: '', needs: '' };
  #unwatch?: Stop;

  constructor(
    private readonly context: ApiContext,
    private readonly directory: Directory,
  ) {}

  async start(): Promise<OutputOf<'teams.watch'>> {
    this.#unwatch = await watchAll([
      watchFolder(this.context.home.teamsDir, () => this.#pacer.request()),
      this.directory.claudeCode.watch(() => {
        this.#claudeTeams = undefined;
        this.#pacer.request();
      }),
    ]);
    const first = await this.#read();
    this.#sent = { teams: JSON.stringify(first.teams), needs: JSON.stringify(first.needs) };
    this.#pacer.start();
    return first;
  }

  async stop(): Promise<void> {
    await this.#pacer.stop();
    await Promise.all([
      this.#unwatch?.(),
      ...[...this.#entries.values()].map(({ stop }) => stop()),
    ]);
  }

  async #announce(): Promise<void> {
    const { teams, needs } = await this.#read();
    const text = { teams: JSON.stringify(teams), needs: JSON.stringify(needs) };
    if (text.teams !== this.#sent.teams) this.context.emit({ type: 'teams', teams });
    if (text.needs !== this.#sent.needs) this.context.emit({ type: 'needs', needs });
    this.#sent = text;
  }

  async #read(): Promise<OutputOf<'teams.watch'>> {
    const names = await this.context.home.folderNames();
    for (const [name, { stop }] of this.#entries) {
      if (names.includes(name)) continue;
      this.#entries.delete(name);
      await stop();
    }
    const [entries, claudeTeams] = await Promise.all([
      mapInSlices(names, (name) => this.#refresh(name)),
      this.#readClaudeTeams(),
    ]);
    const own = entries.flatMap(({ summary }) => summary ?? []);
    return {
      teams: [...own.sort(byNewest), ...claudeTeams.toSorted(byNewest)],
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
      const stop = await this.context.home.team(name).watchFiles(() => {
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
