import PQueue from 'p-queue';

/** Runs jobs one at a time for each key, in the order they came. */
export class KeyedMutex {
  readonly #last = new Map<string, Promise<unknown>>();

  take<T>(job: () => Promise<T>, key = ''): Promise<T> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(job);
    const forget = (): void => {
      if (this.#last.get(key) === settled) this.#last.delete(key);
    };
    const settled = result.then(forget, forget);
    this.#last.set(key, settled);
    return result;
  }
}

/** Makes calls of `job` take turns, and lets all that come during one run share the next. */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  const mutex = new KeyedMutex();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= mutex.take(() => {
      next = undefined;
      return job();
    }));
}

/** Keeps the disk busy without using up file descriptors or starving other work. */
const AT_ONCE = 64;

/** Like `Promise.all` over a map, so many at a time. Nothing is still running when it fails. */
export async function mapLimited<T, R>(
  items: readonly T[],
  job: (item: T) => Promise<R>,
  atOnce = AT_ONCE,
): Promise<R[]> {
  const queue: PQueue = new PQueue({ concurrency: atOnce }).on('error', () => queue.clear());
  return queue.addAll(items.map((item) => () => job(item))).finally(() => queue.onIdle());
}
