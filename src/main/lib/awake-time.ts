// Node's timers and clocks run on while a Mac sleeps, so a plain time-out would fire on waking.

/** Time is counted in steps of this length, and a sleep can use up only the step that it falls in. */
const STEP_MS = 1000;
/** No busy machine holds a process up for this long. */
const SHORTEST_SLEEP_MS = 10_000;

/** The longest that a timer can run, 24 days: for a library's or a program's limit that must not apply. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A limit of any length that counts only while it is started and the machine is awake. */
export class TimeLimit {
  readonly #expiry = new AbortController();
  #leftMs: number;
  #step?: { since: number; ms: number; timer: NodeJS.Timeout };

  constructor(private readonly ms: number) {
    this.#leftMs = ms;
  }

  /** Aborted once the time is up. */
  get signal(): AbortSignal {
    return this.#expiry.signal;
  }

  /** Whoever starts it stops it: until then it keeps the process alive. */
  start(): this {
    if (this.#step || this.signal.aborted) return this;
    const ms = Math.max(0, Math.min(STEP_MS, this.#leftMs));
    const timer = setTimeout(() => {
      this.#step = undefined;
      this.#leftMs -= ms;
      if (this.#leftMs > 0) this.start();
      else this.#expiry.abort(new DOMException('The time is up.', 'TimeoutError'));
    }, ms);
    this.#step = { since: performance.now(), ms, timer };
    return this;
  }

  stop(): void {
    if (!this.#step) return;
    clearTimeout(this.#step.timer);
    this.#leftMs -= Math.min(this.#step.ms, performance.now() - this.#step.since);
    this.#step = undefined;
  }

  /** Gives the whole time again. */
  refresh(): void {
    this.#leftMs = this.ms + (this.#step?.ms ?? 0);
  }
}

/** Runs `work` with a signal that is aborted after `ms` of waking time. */
export async function withTimeLimit<Result>(
  ms: number,
  work: (timeout: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = new TimeLimit(ms).start();
  try {
    return await work(limit.signal);
  } finally {
    limit.stop();
  }
}

/** The answer ends the watch, and says whether the machine slept during it. */
export function watchForSleep(): () => boolean {
  let last = Date.now();
  let slept = false;
  const look = (): void => {
    slept ||= Date.now() - last > SHORTEST_SLEEP_MS;
    last = Date.now();
  };
  const timer = setInterval(look, STEP_MS).unref();
  return () => {
    clearInterval(timer);
    look();
    return slept;
  };
}
