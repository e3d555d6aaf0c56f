import { open, type FileHandle } from 'node:fs/promises';
import type { z } from 'zod';
import { writing, warn } from './errors';
import { inFolderOf, statOf } from './files';
import { jsonOf, linesBefore, linesFrom, NEWLINE } from './lines';
import { coalesced, KeyedMutex } from '../lib/concurrency';
import { watchFile, type Stop } from './watch';

/**
 * An append-only file of JSON objects, one a line, that any number of processes may write. A line
 * that is torn, or does not fit the schema, is skipped. Offsets are in bytes.
 */
export class Journal<T> {
  readonly #mutex = new KeyedMutex();
  readonly #followers = new Set<() => Promise<void>>();

  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  /** With `sync`, the items also survive a power cut. */
  async append(items: T | T[], { sync = false } = {}): Promise<void> {
    const list = Array.isArray(items) ? items : [items];
    if (list.length === 0) return;
    const text = list.map((item) => `${JSON.stringify(item)}\n`).join('');
    const written = this.#mutex.take(() => this.#write(text, sync));
    await writing(this.path, written);
    await Promise.all([...this.#followers].map((follow) => follow()));
  }

  async size(): Promise<number> {
    return (await statOf(this.path))?.size ?? 0;
  }

  async readAll(): Promise<T[]> {
    return (await this.readFrom(0)).items;
  }

  /** `offset` in the answer is where to go on from. */
  async readFrom(offset: number): Promise<{ items: T[]; offset: number }> {
    const items: T[] = [];
    for await (const line of linesFrom(this.path, offset)) {
      const value = jsonOf(line);
      if (line.open && value === undefined) break;
      const parsed = this.schema.safeParse(value);
      if (parsed.success) items.push(parsed.data);
      offset = line.end;
    }
    return { items, offset };
  }

  /** The last `limit` items before `offset`, oldest first, and the bytes that they span. */
  async readBefore(
    offset: number | undefined,
    limit: number,
  ): Promise<{ items: T[]; start: number; end: number }> {
    const items: T[] = [];
    let start = 0;
    let end: number | undefined;
    for await (const line of linesBefore(this.path, offset)) {
      const value = jsonOf(line);
      if (line.open && value === undefined) continue;
      end ??= line.end;
      if (items.length >= limit) {
        start = line.end;
        break;
      }
      const parsed = this.schema.safeParse(value);
      if (parsed.success) items.push(parsed.data);
    }
    return { items: items.reverse(), start, end: end ?? 0 };
  }

  /** Gives a function that reads what has been added since its last call. */
  async follow(fromOffset?: number): Promise<() => Promise<T[]>> {
    let offset = fromOffset ?? (await this.readBefore(undefined, 0)).end;
    return async () => {
      const size = await this.size();
      if (size === offset) return [];
      // A shorter file is a new one, as when a team is deleted and made again.
      const read = await this.readFrom(size < offset ? 0 : offset);
      offset = read.offset;
      return read.items;
    };
  }

  /** Hears each item once and in order: those from `fromOffset`, or by default only new ones. */
  async watch(listener: (items: T[]) => void, fromOffset?: number): Promise<Stop> {
    const readNew = await this.follow(fromOffset);
    const follow = coalesced(async () => {
      try {
        const items = await readNew();
        if (items.length > 0 && this.#followers.has(follow)) listener(items);
      } catch (error) {
        warn(error);
      }
    });
    const stop = await watchFile(this.path, () => {
      if (this.#followers.has(follow)) void follow();
    });
    this.#followers.add(follow);
    await follow();
    return () => {
      this.#followers.delete(follow);
      return stop();
    };
  }

  async #write(text: string, sync: boolean): Promise<void> {
    const file = await inFolderOf(this.path, () => open(this.path, 'a+'));
    try {
      // One write, which the system keeps apart from those of other processes.
      const bytes = Buffer.from((await endsTorn(file)) ? `\n${text}` : text);
      if ((await file.write(bytes)).bytesWritten < bytes.length) {
        throw Object.assign(new Error('The write was cut short.'), { code: 'ENOSPC' });
      }
      if (sync) await file.datasync();
    } finally {
      await file.close();
    }
  }
}

async function endsTorn(file: FileHandle): Promise<boolean> {
  const { size } = await file.stat();
  return size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer[0] !== NEWLINE;
}
