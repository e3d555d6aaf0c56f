import { KumikiError } from '../../shared/errors';
import type { ApiContext } from './context';
import type { Job } from '../repo/job';

/** The jobs under way. They end with the API, which waits until they have cleared up. */
export class Jobs {
  readonly #running = new Map<Promise<unknown>, { name?: string; stop: () => void }>();

  constructor(private readonly context: ApiContext) {
    context.onDispose(async () => {
      for (const { stop } of this.#running.values()) stop();
      await Promise.allSettled(this.#running.keys());
    });
  }

  run<T>(name: string | undefined, work: (job: Job) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const stop = (): void => controller.abort(new KumikiError('refused', 'It was stopped.'));
    const onOutput = (text: string): void => {
      if (name) this.context.emit({ type: 'output', job: name, text });
    };
    const done = work({ signal: controller.signal, onOutput });
    this.#running.set(done, { name, stop });
    return done.finally(() => this.#running.delete(done));
  }

  stop(name: string): Promise<void> {
    for (const job of this.#running.values()) if (job.name === name) job.stop();
    return Promise.resolve();
  }
}
