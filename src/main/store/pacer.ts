import { KumikiError } from '../../shared/errors';
import { warn } from './errors';

const PAUSE_PER_RUN = 10;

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
    /** Up to this, a slow run is followed by a longer pause, so that other work keeps its share. */
    private readonly longestPauseMs = pauseMs,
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
    const start = performance.now();
    try {
      await this.job();
    } catch (error) {
      // What is gone or damaged is reported to whoever asks for it.
      if (!(error instanceof KumikiError)) warn(error);
    }
    const earned = Math.min((performance.now() - start) * PAUSE_PER_RUN, this.longestPauseMs);
    const pause = Math.max(this.pauseMs, earned);
    if (this.#state === 'busy') this.#timer = setTimeout(() => this.#rest(), pause);
  }

  #rest(): void {
    this.#state = 'idle';
    if (this.#wanted) this.request();
  }
}
