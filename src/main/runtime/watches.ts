import { KumikiError } from '../../shared/errors';
import { KeyedMutex } from '../lib/concurrency';
import type { Stop } from '../store/watch';

/** One connection's watches, by key. Asking again replaces one. */
export class Watches {
  readonly #stops = new Map<string, Stop>();
  readonly #keys = new Set<string>();
  readonly #changing = new KeyedMutex();
  #closed = false;

  start<T>(key: string, start: () => Promise<{ first: T; stop: Stop }>): Promise<T> {
    this.#keys.add(key);
    return this.#changing.take(async () => {
      // The call may have been on its way when its client left.
      if (this.#closed) throw new KumikiError('refused', 'The connection is closed.');
      await this.#drop(key);
      const { first, stop } = await start();
      this.#stops.set(key, stop);
      return first;
    }, key);
  }

  end(key: string): Promise<void> {
    return this.#changing.take(() => this.#drop(key), key);
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#keys].map((key) => this.end(key)));
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.endAll();
  }

  async #drop(key: string): Promise<void> {
    const stop = this.#stops.get(key);
    this.#stops.delete(key);
    await stop?.();
  }
}
