import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileKey } from '../../shared/names';
import { sha256 } from '../lib/digest';
import { DamagedFile } from '../store/errors';
import { namesIn, readJson, statOf, toJson, writeJson } from '../store/files';
import { withLock } from '../store/locks/lock';
import { mapLimited } from '../lib/concurrency';
import { recordSchema, type TeamRecord } from './record';

const MAX_KEY = 80;

export const valueDigest = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 16);

/** What Kumiki keeps of Claude Code's teams, in its own home: a folder for each. */
export class Archive {
  readonly #cache = new Map<string, { stamp: string; record?: TeamRecord }>();

  constructor(private readonly root: string) {}

  /** Claude Code's names have no limit of length. */
  dirOf(name: string): string {
    const key = fileKey(name);
    return join(
      this.root,
      key.length > MAX_KEY ? `${key.slice(0, MAX_KEY)}-${valueDigest(name)}` : key,
    );
  }

  async all(): Promise<TeamRecord[]> {
    const paths = (await namesIn(this.root)).map((key) => join(this.root, key, 'team.json'));
    return (await mapLimited(paths, (path) => this.#load(path))).flatMap((record) => record ?? []);
  }

  read(name: string): Promise<TeamRecord | undefined> {
    return this.#load(this.#pathOf(name));
  }

  /** Merges under a lock, since each process may have seen what another has not. */
  update(
    name: string,
    change: (record: TeamRecord | undefined) => TeamRecord,
  ): Promise<TeamRecord> {
    const path = this.#pathOf(name);
    return this.#locked(async () => {
      const old = await readJson(path, recordSchema);
      const record = change(old);
      if (toJson(record) !== toJson(old)) await writeJson(path, record);
      return record;
    });
  }

  /** Makes room for a new team of the same name. The old one goes on under its name and date. */
  retire(name: string, createdAt: number): Promise<string | undefined> {
    return this.#locked(async () => {
      const record = await readJson(this.#pathOf(name), recordSchema);
      if (record?.config?.createdAt !== createdAt) return undefined;
      const date = new Date(createdAt).toISOString().slice(0, 19).replace('T', ' ');
      const retired = `${name} (${date})`;
      await rm(this.dirOf(retired), { recursive: true, force: true });
      await rename(this.dirOf(name), this.dirOf(retired));
      const config = { ...record.config, name: record.config.name ?? name };
      await writeJson(this.#pathOf(retired), { ...record, config, name: retired, folder: '' });
      return retired;
    });
  }

  remove(name: string): Promise<void> {
    return this.#locked(() => rm(this.dirOf(name), { recursive: true, force: true }));
  }

  #pathOf(name: string): string {
    return join(this.dirOf(name), 'team.json');
  }

  async #locked<T>(job: () => Promise<T>): Promise<T> {
    await mkdir(this.root, { recursive: true, mode: 0o700 });
    // One process lock for all, so that a forgotten team leaves not even its name.
    return withLock(join(this.root, '.teams'), job);
  }

  /** A damaged record is left as it is, and its team shows what Claude Code still has. */
  async #load(path: string): Promise<TeamRecord | undefined> {
    const stats = await statOf(path);
    if (!stats) return undefined;
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const known = this.#cache.get(path);
    if (known?.stamp === stamp) return known.record;
    const record = await readJson(path, recordSchema).catch((error: unknown) => {
      if (error instanceof DamagedFile) return undefined;
      throw error;
    });
    this.#cache.set(path, { stamp, record });
    return record;
  }
}
