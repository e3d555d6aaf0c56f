import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { inboxEntrySchema, type InboxEntry } from '../../../shared/messages/mail';
import { DamagedFile, writing, type Damage } from '../errors';
import {
  jsonName,
  namesIn,
  parseJson,
  readText,
  stampOf,
  statOf,
  toJson,
  writeText,
} from '../files';
import { withLock } from '../locks/lock';
import { Listeners, watchFolder, type Stop } from '../watch';

/** As milliseconds this is in 1973, and as seconds it is thousands of years away. */
const SECONDS_BELOW = 1e11;
const OPTIONAL = ['read', 'summary', 'id', 'plain'];

function timeOf(value: unknown): string {
  if (typeof value !== 'number') return typeof value === 'string' ? value : '';
  const date = new Date(value < SECONDS_BELOW ? value * 1000 : value);
  return Number.isNaN(date.getTime()) ? '' : date.toISOString();
}

/** Scripts also write the time as a number or not at all, and null for what is not set. */
function parseEntry(item: Partial<Record<string, unknown>>): InboxEntry | undefined {
  const fields = Object.entries(item).filter(
    ([name, value]) => value !== null || !OPTIONAL.includes(name),
  );
  const timestamp = timeOf(item.timestamp);
  return inboxEntrySchema.safeParse({ ...Object.fromEntries(fields), timestamp }).data;
}

const entries = new WeakMap<object, InboxEntry | undefined>();

/** An item of an inbox as a message. Items that are none stay in the file, and are passed over. */
export function entryOf(item: unknown): InboxEntry | undefined {
  if (typeof item !== 'object' || item === null) return undefined;
  if (!entries.has(item)) entries.set(item, parseEntry(item));
  return entries.get(item);
}

/** An empty file is one that an outside writer is just making, and holds nothing to lose. */
function parseInbox(path: string, text: string): unknown[] {
  return text.trim() === '' ? [] : parseJson(path, text, z.array(z.unknown()));
}

/** A folder of inboxes, each a JSON array in `<key>.json`. */
export class Inboxes {
  readonly #damage = new Map<string, Damage>();
  /**
   * Each file as it was last read or written, so that its items are parsed once. The lead's inbox
   * gathers a report for every task of a run, and is read again at each.
   */
  readonly #known = new Map<string, { text: string; items: unknown[]; stamp?: string }>();
  readonly #listeners = new Listeners<string>(() =>
    watchFolder(this.dir, (name) => {
      const keys = name === undefined ? this.keys() : Promise.resolve([jsonName(name)]);
      void keys.then(
        (changed) => changed.forEach((key) => key !== undefined && this.#listeners.emit(key)),
        () => undefined,
      );
    }),
  );

  constructor(
    private readonly dir: string,
    private readonly processLocks: string | false,
  ) {}

  /** As of the last reading of each. */
  get damaged(): Damage[] {
    return [...this.#damage.values()];
  }

  async keys(): Promise<string[]> {
    const keys = (await namesIn(this.dir)).flatMap((name) => jsonName(name) ?? []);
    for (const key of this.#damage.keys()) if (!keys.includes(key)) this.#damage.delete(key);
    return keys;
  }

  /** Hears the key of an inbox that may have changed. */
  watch(listener: (key: string) => void): Promise<Stop> {
    return this.#listeners.add(listener);
  }

  /** Undefined for a damaged inbox, which is then named in `damaged`. */
  async read(key: string): Promise<unknown[] | undefined> {
    try {
      return await this.#load(key);
    } catch (error) {
      if (error instanceof DamagedFile) return undefined;
      throw error;
    }
  }

  /** Runs under the inbox's lock. The same array back stores nothing. */
  async change(
    key: string,
    change: (items: unknown[]) => unknown[] | Promise<unknown[]>,
    afterwards?: () => Promise<void>,
  ): Promise<unknown[]> {
    const path = this.#pathOf(key);
    await writing(path, mkdir(this.dir, { recursive: true }));
    const rewrite = async (): Promise<unknown[]> => {
      const items = await this.#load(key);
      const next = await change(items);
      if (next !== items) {
        const text = toJson(next);
        if (next.length > items.length && Buffer.byteLength(text) > LIMITS.storedBytes / 2) {
          throw new KumikiError('refused', `${path} is full: wait until its mail has been read.`);
        }
        await writeText(path, text);
        this.#known.set(key, { text, items: next });
        this.#listeners.emit(key);
      }
      await afterwards?.();
      return next;
    };
    return withLock(path, rewrite, { processLocks: this.processLocks });
  }

  /** Throws if one is damaged, so that a message to many does not reach only some. */
  async requireSound(keys: Iterable<string>): Promise<void> {
    // Under the lock, as an outside writer may write in place.
    for (const key of keys) await this.change(key, (items) => items);
  }

  #pathOf(key: string): string {
    return join(this.dir, `${key}.json`);
  }

  async #load(key: string): Promise<unknown[]> {
    const path = this.#pathOf(key);
    try {
      // If this fails, the reading says why.
      const stats = await statOf(path).catch(() => undefined);
      const stamp = stats && stampOf(stats);
      const known = this.#known.get(key);
      const isSame = stamp !== undefined && stamp === known?.stamp;
      const text = isSame ? known.text : ((await readText(path, { stats })) ?? '');
      const items = known?.text === text ? known.items : parseInbox(path, text);
      this.#known.set(key, { text, items, stamp });
      this.#damage.delete(key);
      return items;
    } catch (error) {
      if (error instanceof DamagedFile) this.#damage.set(key, error.damage);
      throw error;
    }
  }
}
