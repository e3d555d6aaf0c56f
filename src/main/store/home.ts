import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { fileKey, nameOfKey, nameSchema, sameName } from '../../shared/names';
import { settingsSchema, type Settings } from '../../shared/project/settings';
import { teamConfigSchema, type TeamConfig } from '../../shared/team';
import { unlessMissing, valid, writing } from './errors';
import { namesIn, parseJson, readText, statOf, writeJson } from './files';
import { withLock } from './locks/lock';
import { logFileIn } from '../lib/home-root';
import { TeamStore } from './team-store';
import { mapLimited } from '../lib/concurrency';
import { Attachments } from './mail/attachments';

const DELETED = '.deleted-';
const NAMES_SHOWN = 20;

export function noSuchTeam(name: string, names: string[]): KumikiError {
  const shown = names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ', …' : '');
  const fix = names.length > 0 ? `choose one of ${shown}` : 'create one first';
  return new KumikiError('not_found', `There is no team named "${name}": ${fix}.`);
}

/** Kumiki's own folder. A team exists once its `config.json` does. */
export class Home {
  readonly root: string;
  readonly teamsDir: string;
  readonly settingsFile: string;
  readonly logFile: string;
  /** What is attached to the goal of a team that is yet to be made. */
  readonly uploads: Attachments;
  readonly #stores = new Map<string, TeamStore>();

  constructor(root: string) {
    this.root = resolve(root);
    this.teamsDir = join(this.root, 'teams');
    this.settingsFile = join(this.root, 'settings.json');
    this.uploads = new Attachments(join(this.root, 'uploads'));
    this.logFile = logFileIn(this.root);
  }

  /** The same instance each time. It touches no file, so the team need not exist. */
  team(name: string): TeamStore {
    const store = this.#stores.get(fileKey(name)) ?? new TeamStore(this.root, name.normalize());
    this.#stores.set(fileKey(name), store);
    return store;
  }

  /** For when another team has taken this name: what was remembered of the old one must go. */
  renew(name: string): TeamStore {
    this.#stores.delete(fileKey(name));
    return this.team(name);
  }

  /** Refuses a team that is missing, damaged or of a newer format. */
  async openTeam(name: string): Promise<TeamStore> {
    const stored = await this.findTeam(name);
    if (stored === undefined) throw noSuchTeam(name, await this.teamNames());
    const store = this.team(stored);
    await store.config.read();
    return store;
  }

  /** The team's name as it is stored, whatever its case. */
  async findTeam(name: string): Promise<string | undefined> {
    const alike = (await this.folderNames()).filter((other) => sameName(other, name));
    const names = await this.#withConfig(alike);
    return names.find((other) => other === name) ?? names[0];
  }

  async teamNames(): Promise<string[]> {
    return (await this.#withConfig(await this.folderNames())).sort();
  }

  /** Also those of teams that are being made, and have no config yet. */
  async folderNames(): Promise<string[]> {
    const keys = (await namesIn(this.teamsDir)).map((key) => key.normalize());
    return keys.filter((key) => fileKey(nameOfKey(key)) === key).map(nameOfKey);
  }

  async createTeam(config: TeamConfig): Promise<TeamStore> {
    const problem = nameSchema.safeParse(config.name).error?.issues[0];
    if (problem) throw new KumikiError('invalid', problem.message);
    const stored = valid(teamConfigSchema, config);
    return this.#changeTeams(async () => {
      const taken = await this.findTeam(config.name);
      if (taken !== undefined) {
        throw new KumikiError(
          'taken',
          `A team named "${taken}" already exists: choose another name.`,
        );
      }
      const store = this.renew(config.name);
      await mkdir(join(store.dir, 'inboxes'), { recursive: true });
      await mkdir(store.tasks.dir, { recursive: true });
      await writeJson(store.config.path, stored);
      return store;
    });
  }

  /** Removes its config, tasks, mail and transcripts; not its worktrees or branches. */
  removeTeam(name: string): Promise<void> {
    return this.#changeTeams(async () => {
      const { dir } = this.team(name);
      if (dir !== this.teamsDir) await unlessMissing(rename(dir, dir + DELETED + randomUUID()));
      await this.#finishRemovals();
    });
  }

  async readSettings(): Promise<Settings> {
    const text = await readText(this.settingsFile, { maxBytes: LIMITS.settingsBytes, exact: true });
    return parseJson(this.settingsFile, text?.trim() ? text : '{}', settingsSchema);
  }

  async writeSettings(settings: Settings): Promise<void> {
    if (Buffer.byteLength(JSON.stringify(settings, null, 2)) >= LIMITS.settingsBytes) {
      throw new KumikiError('invalid', `Settings hold at most ${LIMITS.settingsBytes / 1e6} MB.`);
    }
    await this.makeRoot();
    // It may be a link into the user's dotfiles.
    const path = (await unlessMissing(realpath(this.settingsFile))) ?? this.settingsFile;
    await writeJson(path, settings);
  }

  worktreesDir(team: string): string {
    return join(this.root, 'worktrees', fileKey(team));
  }

  /** Private, since transcripts hold the user's code. */
  async makeRoot(): Promise<void> {
    await writing(this.root, mkdir(this.root, { recursive: true, mode: 0o700 }));
  }

  async #withConfig(names: string[]): Promise<string[]> {
    const found = await mapLimited(names, (name) => statOf(this.team(name).config.path));
    return names.filter((_, place) => found[place]);
  }

  async #changeTeams<T>(change: () => Promise<T>): Promise<T> {
    await this.makeRoot();
    const changed = withLock(this.teamsDir, async () => {
      await this.#finishRemovals();
      return change();
    });
    return writing(this.teamsDir, changed);
  }

  /** A team is gone with one rename. Its renamed folder then stands for what is left to remove. */
  async #finishRemovals(): Promise<void> {
    for (const name of await namesIn(this.teamsDir)) {
      const end = name.indexOf(DELETED);
      if (end < 1 || name.startsWith('.')) continue;
      const everything = { recursive: true, force: true, maxRetries: 3 };
      await rm(join(this.root, 'tasks', name.slice(0, end)), everything);
      await rm(join(this.teamsDir, name), everything);
    }
  }
}
