import { KumikiError } from '../../shared/errors';
import { warn } from './errors';

/**
 * Runs a job soon after each request, with a pause between two runs. All requests that come during
 * a run or a pause share the next run, and without a request nothing runs.
 */
export class Pacer {
  #state: 'new' | 'idle' | 'busy' | 'stopped' = 'new';
  #wanted = false;
  #timer?: NodeJS.Timeout;
  #running?: Promise<void>;

  constructor(
    private readonly pauseMs: number,
    private readonly job: () => Promise<void>,
  ) {}

  /** Requests wait until this is called. */
  start(): this {
    if (this.#state === 'new') this.#rest();
    return this;
  }

  request(): void {
    this.#wanted = true;
    if (this.#state !== 'idle') return;
    this.#state = 'busy';
    this.#timer = setTimeout(() => {
      this.#running = this.#run();
    });
  }

  async stop(): Promise<void> {
    this.#state = 'stopped';
    clearTimeout(this.#timer);
    await this.#running;
  }

  async #run(): Promise<void> {
    this.#wanted = false;
    try {
      await this.job();
    } catch (error) {
      // What is gone or damaged is reported to whoever asks for it.
      if (!(error instanceof KumikiError)) warn(error);
    }
    if (this.#state === 'busy') this.#timer = setTimeout(() => this.#rest(), this.pauseMs);
  }

  #rest(): void {
    this.#state = 'idle';
    if (this.#wanted) this.request();
  }
}
