/**
 * A hook's time limit, which stands still while its request waits for the API. A hook that times out
 * blocks nothing, so a paused team or a rate limit would otherwise let a task past it.
 */
export class Clock {
  readonly #expiry = new AbortController();
  #running?: { since: number; timer: NodeJS.Timeout };

  constructor(private leftMs: number) {}

  /** Aborted once the time is up. */
  get signal(): AbortSignal {
    return this.#expiry.signal;
  }

  start(): void {
    this.#running ??= {
      since: performance.now(),
      timer: setTimeout(() => this.#expiry.abort(), Math.max(0, this.leftMs)),
    };
  }

  stop(): void {
    if (!this.#running) return;
    clearTimeout(this.#running.timer);
    this.leftMs -= performance.now() - this.#running.since;
    this.#running = undefined;
  }
}
