import { join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TeamSummary } from '../../shared/views';
import { warn } from '../store/errors';
import { jsonName, namesIn } from '../store/files';
import { Pacer } from '../store/pacer';
import { coalesced, mapLimited } from '../lib/concurrency';
import { Listeners, watchAll, watchFolder, type Stop } from '../store/watch';
import { Archive } from './archive';
import { readConfig } from './config';
import { inboxKey, isDataName } from './names';
import { ClaudeTeam } from './team';

/** Delivered mail stays in an inbox for about a second, so it must be seen well within that. */
const PAUSE_MS = 20;
/** How often a running lead's process is checked, as its death changes no file. */
const PULSE_MS = 3000;
/** How long the watching waits for the first listing, and beside many folders for the first screen. */
const HEAD_START_MS = { listing: 100, screen: 2000 };
const MANY_FOLDERS = 100;

/** A folder name under `teams/` or `tasks/`, as far as it tells which team it holds. */
interface Place {
  name: string;
  createdAt?: number;
}

/** All of Claude Code's teams and task lists, and those that Kumiki has kept. */
export class ClaudeCode {
  readonly #archive: Archive;
  readonly #teams = new Map<string, { team: ClaudeTeam; createdAt?: number }>();
  readonly #places = new Map<string, Place | undefined>();
  readonly #listeners = new Listeners<undefined>(() => this.#arm());
  /** While watched: the folders that have changed since they were last read. */
  #changed?: Set<string>;
  /** Every folder that has been seen to change. */
  readonly #everChanged = new Set<string>();

  constructor(
    private readonly root: string,
    keptRoot: string,
  ) {
    this.#archive = new Archive(keptRoot);
  }

  async list(): Promise<TeamSummary[]> {
    await this.#refresh();
    const shown = [...this.#teams.values()].filter(({ team }) => !team.hidden);
    return mapLimited(shown, ({ team }) => team.summary());
  }

  /** By its name or its folder's, with its files freshly read. */
  async find(name: string): Promise<ClaudeTeam | undefined> {
    await this.#survey(this.#changed);
    const team = (this.#teams.get(name) ?? this.#teams.get(this.#places.get(name)?.name ?? ''))
      ?.team;
    if (!team) return undefined;
    team.inUse = true;
    await team.observe();
    return team.hidden ? undefined : team;
  }

  async forget(team: ClaudeTeam): Promise<void> {
    await team.forget();
    this.#teams.delete(team.name);
    this.#changed?.add(team.files.folder);
    this.#listeners.emit(undefined);
  }

  /** While anything listens, every team is observed as it changes, open or not. */
  watch(listener: () => void): Promise<Stop> {
    return this.#listeners.add(listener);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#teams.values()].map(({ team }) => team.transcripts.close()));
  }

  readonly #refresh = coalesced(async () => {
    const changed = this.#changed;
    if (changed) this.#changed = new Set();
    await this.#survey(changed);
    const isDue = (team: ClaudeTeam): boolean =>
      !changed ||
      !team.observed ||
      [team.files.folder, inboxKey(team.name)].some((key) => changed.has(key));
    const due = [...this.#teams.values()].map(({ team }) => team).filter(isDue);
    for (const team of due) team.inUse ||= this.#everChanged.has(team.files.folder);
    await mapLimited(due, (team) => team.observe().catch(warn));
  });

  /** Finds which teams there are. Given the folders that changed, it reads no other known one. */
  async #survey(changed?: Set<string>): Promise<void> {
    const [withTeam, withTasks, records] = await Promise.all([
      readableNames(join(this.root, 'teams')),
      readableNames(join(this.root, 'tasks')),
      this.#archive.all(),
    ]);
    const teamFolders = new Set(withTeam);
    const folders = new Set([...withTeam, ...withTasks]);
    for (const folder of this.#places.keys()) if (!folders.has(folder)) this.#places.delete(folder);
    const unread = [...folders].filter(
      (one) => !changed || changed.has(one) || !this.#places.has(one),
    );
    await mapLimited(unread, async (folder) => {
      this.#places.set(folder, await this.#readPlace(folder, teamFolders.has(folder)));
    });

    const wanted = new Map<string, { folder: string; createdAt?: number }>();
    for (const { name, folder, config } of records) {
      wanted.set(name, { folder, createdAt: config?.createdAt });
    }
    for (const [folder, place] of this.#places) {
      if (!place) continue;
      const { name, createdAt } = place;
      // Without a readable config, a folder is still that of the team that was kept.
      if (createdAt === undefined && records.some((record) => record.folder === folder)) continue;
      const kept = wanted.get(name);
      if (createdAt === undefined && kept) continue;
      if (kept?.createdAt !== undefined && kept.createdAt !== createdAt) {
        const retired = await this.#archive.retire(name, kept.createdAt).catch(warn);
        if (retired) wanted.set(retired, { folder: '', createdAt: kept.createdAt });
      }
      wanted.set(name, { folder, createdAt });
    }

    for (const name of this.#teams.keys()) if (!wanted.has(name)) this.#teams.delete(name);
    for (const [name, { folder, createdAt }] of wanted) {
      const known = this.#teams.get(name);
      const isSame =
        known?.team.files.folder === folder && (known.createdAt ?? createdAt) === createdAt;
      const team = isSame ? known.team : new ClaudeTeam(this.root, this.#archive, name, folder);
      this.#teams.set(name, { team, createdAt });
    }
  }

  /** Undefined for a leftover. Most are, so this reads as little as it can. */
  async #readPlace(folder: string, hasTeam: boolean): Promise<Place | undefined> {
    const dir = join(this.root, 'teams', folder);
    const { config, damage } = hasTeam ? await readConfig(join(dir, 'config.json')) : {};
    const place = { name: config?.name || folder, createdAt: config?.createdAt };
    if (damage || (config && config.members.length > 1)) return place;
    if ((await readableNames(join(this.root, 'tasks', folder))).some(jsonName)) return place;
    return config && (await readableNames(join(dir, 'inboxes'))).length > 0 ? place : undefined;
  }

  async #arm(): Promise<Stop> {
    const pacer = new Pacer(PAUSE_MS, async () => {
      await this.#refresh();
      this.#listeners.emit(undefined);
    }).start();
    const onChange = (path?: string): void => {
      if (path?.endsWith('.lock')) return;
      const folder = path?.split(sep)[0];
      if (folder !== undefined) this.#everChanged.add(folder);
      const known = [...this.#teams.values()].map(({ team }) => team.files.folder);
      for (const one of folder ? [folder] : [...this.#places.keys(), ...known]) {
        this.#changed?.add(one);
      }
      pacer.request();
    };
    const pulse = setInterval(() => {
      for (const { team } of this.#teams.values()) if (team.running) onChange(team.files.folder);
    }, PULSE_MS).unref();

    // Hundreds of leftovers take a while to watch, so the start goes ahead of that. Until it is
    // done every reading is a full one, and so is the first after it.
    const stopping = new AbortController();
    const { signal } = stopping;
    const watchFolders = async (): Promise<Stop> => {
      await sleep(HEAD_START_MS.listing, undefined, { signal });
      await this.#refresh().catch(warn);
      if (this.#places.size > MANY_FOLDERS) {
        await sleep(HEAD_START_MS.screen, undefined, { signal });
      }
      const stop = await watchAll([
        watchFolder(join(this.root, 'teams'), onChange, { depth: 2 }),
        watchFolder(join(this.root, 'tasks'), onChange, { depth: 1 }),
      ]);
      this.#changed = new Set();
      onChange();
      return stop;
    };
    const armed = watchFolders().catch((error: unknown) => {
      if (!signal.aborted) warn(error);
    });
    return Promise.resolve(async () => {
      clearInterval(pulse);
      stopping.abort();
      const stop = await armed;
      this.#changed = undefined;
      await Promise.all([pacer.stop(), stop?.()]);
    });
  }
}

/** A folder that may not be read holds nothing that can be shown. */
async function readableNames(dir: string): Promise<string[]> {
  return (await namesIn(dir).catch(() => [])).filter(isDataName);
}
