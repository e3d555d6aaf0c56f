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
  const turns = new KeyedMutex();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= turns.take(() => {
      next = undefined;
      return job();
    }));
}

/** Keeps the disk busy without using up file descriptors or starving other work. */
export const SLICE = 64;

/** Like `Promise.all` over a map, a slice at a time. Nothing is still running when it fails. */
export async function mapInSlices<T, R>(
  items: readonly T[],
  job: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += SLICE) {
    for (const result of await Promise.allSettled(items.slice(start, start + SLICE).map(job))) {
      if (result.status === 'rejected') throw result.reason;
      results.push(result.value);
    }
  }
  return results;
}
