import { watch, type FSWatcher } from 'chokidar';
import type { Stats } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { warn } from './errors';
import { coalesced } from '../lib/concurrency';

export type Stop = () => Promise<void>;

/** Gets the relative path of an entry that may have changed, or nothing if any may have. */
type FolderListener = (name?: string) => void;

/** Locks and temporary files come and go too fast to be worth a watch. */
const NOT_DATA = /\.lock$|\.tmp\.|\.deleted-/;

/** Linux queues 16,384 events for a process that is not reading, and silently drops the rest. */
const FLOOD = 8192;
const rescans = new Set<() => void>();
let burst = 0;

function countEvent(): void {
  if (burst++ > 0) return;
  setImmediate(() => {
    if (burst >= FLOOD) for (const rescan of rescans) rescan();
    burst = 0;
  });
}

/** This variable, set for some project's dev server, would make chokidar poll and miss appends. */
function watchNatively(root: string, ignored: (path: string, stats?: Stats) => boolean): FSWatcher {
  const polling = process.env.CHOKIDAR_USEPOLLING;
  delete process.env.CHOKIDAR_USEPOLLING;
  try {
    return watch(root, { backend: 'native', ignored, ignoreInitial: true, atomic: false });
  } finally {
    if (polling !== undefined) process.env.CHOKIDAR_USEPOLLING = polling;
  }
}

/**
 * Watches the entries of a folder, which may come and go, and of its folders down to `depth`. It
 * takes one handle of the system's for each folder. Chokidar's `change` events are throttled and
 * merged, so this listens to its raw ones, and has it track no file.
 */
export async function watchFolder(
  dir: string,
  listener: FolderListener,
  { depth = 0 } = {},
): Promise<Stop> {
  const root = resolve(dir);
  const ignored = (path: string, stats?: Stats): boolean => {
    const inside = relative(root, path);
    if (inside === '') return false;
    return inside.split(sep).length > depth || stats?.isFile() === true || NOT_DATA.test(inside);
  };
  const isBelow = (path: string): boolean => path.startsWith(root + sep);
  let watcher: FSWatcher | undefined;
  let stopped = false;

  const tell = (path = root): void => {
    if (!stopped) listener(isBelow(path) ? relative(root, path) : undefined);
  };
  // Later, because chokidar announces a folder just before it starts to watch it.
  const tellLater = (path: string): void => void setImmediate(tell, path);

  const open = async (): Promise<void> => {
    const opened = (watcher = watchNatively(root, ignored));
    opened.on('raw', (event, name: string | null, details) => {
      countEvent();
      const folder = resolve((details as { watchedPath: string }).watchedPath);
      // An event of the folder itself carries the folder's name.
      const isOfFolder = name === null || name === basename(folder);
      if (isOfFolder && event === 'rename' && !isBelow(folder)) reopen().catch(warn);
      if (folder !== root && !isBelow(folder)) return;
      if (isOfFolder) tellLater(folder);
      if (name !== null) tell(join(folder, name));
    });
    opened.on('addDir', tellLater).on('unlinkDir', tellLater).on('error', warn);
    await new Promise<void>((ready) => opened.once('ready', ready));
  };
  // Chokidar can lose track of a watched folder that is removed and made again.
  const reopen = coalesced(async () => {
    await first;
    await watcher?.close();
    if (!stopped) await open();
    tell();
  });

  const first = open();
  await first;
  rescans.add(tell);
  return () => {
    stopped = true;
    rescans.delete(tell);
    return reopen();
  };
}

/** Watches one file, which may come and go. */
export function watchFile(path: string, listener: () => void): Promise<Stop> {
  return watchFolder(dirname(path), (name) => {
    if (name === undefined || name === basename(path)) listener();
  });
}

/** Several watches as one. If any cannot be armed, none stays. */
export async function watchAll(watches: Promise<Stop>[]): Promise<Stop> {
  const results = await Promise.allSettled(watches);
  const stop = async (): Promise<void> => {
    await Promise.all(results.flatMap((one) => (one.status === 'fulfilled' ? one.value() : [])));
  };
  const failure = results.find((one) => one.status === 'rejected');
  if (!failure) return stop;
  await stop();
  throw failure.reason;
}

/** Listeners to one source, which is armed for as long as there is any. */
export class Listeners<T> {
  readonly #entries = new Set<{ listener: (value: T) => void; ready: boolean }>();
  #armed?: Promise<Stop>;

  constructor(private readonly arm: () => Promise<Stop>) {}

  /** The listener hears what happens once this has resolved. */
  async add(listener: (value: T) => void): Promise<Stop> {
    const entry = { listener, ready: false };
    const stop = async (): Promise<void> => {
      if (!this.#entries.delete(entry) || this.#entries.size > 0) return;
      const armed = this.#armed;
      this.#armed = undefined;
      await armed?.then(
        (disarm) => disarm(),
        () => undefined,
      );
    };
    this.#entries.add(entry);
    try {
      await (this.#armed ??= this.arm());
    } catch (error) {
      await stop();
      throw error;
    }
    entry.ready = true;
    return stop;
  }

  /** A listener that throws fails neither the write nor the other listeners. */
  emit(value: T): void {
    for (const { listener, ready } of this.#entries) {
      try {
        if (ready) listener(value);
      } catch (error) {
        warn(error);
      }
    }
  }
}

/** Arms a watch and then takes a first look, so that nothing falls between the two. */
export async function thenLook(armed: Promise<Stop>, look: () => Promise<unknown>): Promise<Stop> {
  const stop = await armed;
  try {
    await look();
    return stop;
  } catch (error) {
    await stop();
    throw error;
  }
}
