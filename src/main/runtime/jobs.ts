import type { ApiEvent } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';
import type { Job } from '../repo/job';

const stopped = (): KumikiError => new KumikiError('refused', 'It was stopped.');

/** One connection's jobs. A job's name, if it has one, is on its `output` events. */
export class Jobs {
  readonly #running = new Map<Promise<unknown>, { name?: string; stop: AbortController }>();
  #closed = false;

  constructor(private readonly emit: (event: ApiEvent) => void) {}

  run<T>(name: string | undefined, work: (job: Job) => Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(stopped());
    const stop = new AbortController();
    const onOutput = (text: string): void => {
      if (name) this.emit({ type: 'output', job: name, text });
    };
    const done = work({ signal: stop.signal, onOutput });
    this.#running.set(done, { name, stop });
    return done.finally(() => this.#running.delete(done));
  }

  stop(name: string): Promise<void> {
    for (const job of this.#running.values()) if (job.name === name) job.stop.abort(stopped());
    return Promise.resolve();
  }

  /** Stops them all, and waits until they have cleared up. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const { stop } of this.#running.values()) stop.abort(stopped());
    await Promise.allSettled(this.#running.keys());
  }
}
