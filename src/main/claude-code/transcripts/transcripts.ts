import { z } from 'zod';
import type { LogEntry, LogPage } from '../../../shared/agent/log';
import { warn } from '../../store/errors';
import { readJson, statOf, writeText } from '../../store/files';
import { Pacer } from '../../store/pacer';
import { coalesced, mapLimited, KeyedMutex } from '../../lib/concurrency';
import { Listeners, thenLook, watchFolder, type Stop } from '../../store/watch';
import type { ClaudeConfig, ClaudeMember } from '../config';
import { digestSchema, emptyDigest, type Digest, type Reader } from './digest';
import { endsOf, readOn, readPage } from './log';
import { startOf, type TeamRecord } from '../record';
import { TranscriptSources, type Source } from './sources';

const LOG_PAUSE_MS = 30;
/** Less than this is quicker to read again than to store. */
const STORE_EVERY_BYTES = 1_000_000;

function fillIn(known: Record<string, unknown>, more: Record<string, unknown>): void {
  for (const field in more) known[field] ??= more[field];
}

/** One team's transcripts: its chat logs, and a digest that is kept so that no byte is read twice. */
export class Transcripts {
  readonly #sources: TranscriptSources;
  readonly #digests = new Map<string, Digest>();
  readonly #listeners = new Listeners<undefined>(() => this.#arm());
  readonly #closing = new AbortController();
  #onLocated?: () => Promise<void>;
  #loaded = false;
  #unstored = 0;

  constructor(
    projects: string,
    private readonly record: () => TeamRecord,
    private readonly reader: Reader,
    /** Without it, the digest lasts only as long as this object. */
    private readonly digestFile?: string,
  ) {
    this.#sources = new TranscriptSources(projects);
  }

  /** As far as they have been read. */
  get known(): Digest[] {
    return [...this.#digests.values()];
  }

  /** Changes when more has been digested. */
  get progress(): number {
    return this.known.reduce((bytes, { offset }) => bytes + offset, this.#sources.all.length);
  }

  /** All who have been members: the config names the present, and the transcripts the past. */
  get members(): ClaudeMember[] {
    const record = this.record();
    const spawned = this.known
      .flatMap(({ spawns }) => spawns)
      .filter(({ joinedAt = 0 }) => joinedAt >= startOf(record));
    const heard = this.#sources.all.map(({ member, startedAt }) => ({
      name: member,
      joinedAt: startedAt,
    }));
    const all = new Map<string, ClaudeMember>();
    for (const member of [...record.members, ...spawned, ...heard]) {
      // A later mention only fills what the earlier ones left open.
      const known = all.get(member.name);
      if (known) fillIn(known, member);
      else all.set(member.name, { ...member });
    }
    return [...all.values()];
  }

  /** Reads all that is new. A long transcript takes seconds the first time. */
  readonly catchUp = coalesced(async () => {
    await this.#load();
    const { config } = this.record();
    if (!config) return;
    const before = this.#unstored;
    // The lead's transcript names the teammates that have left, so theirs are looked for after it.
    await this.locate();
    for (let read = 0; read < this.#sources.all.length;) {
      read = this.#sources.all.length;
      await mapLimited(this.#sources.all, (source) => this.#digest(source, config));
      await this.locate();
    }
    if (this.#unstored === before) return;
    this.#listeners.emit(undefined);
    if (this.#unstored >= STORE_EVERY_BYTES) await this.#store();
  });

  /** Hears that a transcript has grown, or that more of one has been digested. */
  watch(listener: () => void): Promise<Stop> {
    return this.#listeners.add(listener);
  }

  async read(member: string, range: { before?: string; limit?: number }): Promise<LogPage> {
    return readPage(await this.#pathsOf(member), range);
  }

  async follow(
    member: string,
    listener: (entries: LogEntry[]) => void,
  ): Promise<{ page: LogPage; stop: Stop }> {
    const paths = await this.#pathsOf(member);
    const offsets = await endsOf(paths);
    const page = await readPage(paths, {}, offsets);
    const pacer = new Pacer(LOG_PAUSE_MS, async () => {
      const entries = await readOn(await this.#pathsOf(member), offsets);
      if (entries.length > 0) listener(entries);
    });
    const unwatch = await this.watch(() => pacer.request());
    pacer.start().request();
    const stop = async (): Promise<void> => {
      await Promise.all([pacer.stop(), unwatch()]);
    };
    return { page, stop };
  }

  /** Finds whose transcripts there are, without reading them through. */
  readonly locate = coalesced(async () => {
    const { config } = this.record();
    if (config) await this.#sources.update(config, this.members);
    await this.#onLocated?.();
  });

  async close(): Promise<void> {
    this.#closing.abort();
    if (this.#loaded) await this.catchUp().catch(warn);
  }

  async #pathsOf(member: string): Promise<string[]> {
    const paths = (): string[] =>
      this.#sources.all.filter((source) => source.member === member).map(({ path }) => path);
    await this.locate();
    if (paths().length === 0) await this.catchUp();
    return paths();
  }

  async #digest({ path, member }: Source, team: ClaudeConfig): Promise<void> {
    const size = (await statOf(path))?.size;
    const known = this.#digests.get(path);
    if (size === undefined || size === known?.offset) return;
    // A shorter file has been written anew.
    const digest = known && known.offset < size ? known : emptyDigest(member);
    const from = digest.offset;
    this.#digests.set(path, digest);
    await this.reader(digest, { path, team, signal: this.#closing.signal });
    this.#unstored += digest.offset - from;
  }

  async #load(): Promise<void> {
    if (this.#loaded || this.digestFile === undefined) return;
    const schema = z.record(z.string(), digestSchema);
    // It can be made again from the transcripts.
    const stored = await readJson(this.digestFile, schema).catch(() => undefined);
    for (const [path, digest] of Object.entries(stored ?? {})) this.#digests.set(path, digest);
    this.#loaded = true;
  }

  async #store(): Promise<void> {
    if (this.digestFile === undefined) return;
    this.#unstored = 0;
    await writeText(this.digestFile, JSON.stringify(Object.fromEntries(this.#digests))).catch(warn);
  }

  /** Members may join in other folders, so the watches follow each look for transcripts. */
  async #arm(): Promise<Stop> {
    const stops = new Map<string, Stop>();
    const mutex = new KeyedMutex();
    const changed = (name?: string): void => {
      if (/\.jsonl?$/.test(name ?? '.json')) this.#listeners.emit(undefined);
    };
    const watchFolders = async (): Promise<void> => {
      const { config } = this.record();
      for (const folder of config ? this.#sources.folders(config, this.members) : []) {
        if (stops.has(folder)) continue;
        stops.set(folder, await watchFolder(folder, changed));
        changed();
      }
    };
    const onLocated = (): Promise<void> => mutex.take(watchFolders);
    this.#onLocated = onLocated;
    const stop = (): Promise<void> => {
      if (this.#onLocated === onLocated) this.#onLocated = undefined;
      return mutex.take(async () => {
        await Promise.all([...stops.values()].map((one) => one()));
      });
    };
    return thenLook(Promise.resolve(stop), onLocated);
  }
}
