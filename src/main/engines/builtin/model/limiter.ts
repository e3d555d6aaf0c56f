/** While requests wait, the limit rises by one this often, so long replies hold nobody up. */
const RELAX_MS = 1000;

/**
 * Keeps a team's requests from stampeding. There is no limit until the API pushes back. Then
 * everyone waits as long as it asked, half as many requests run at once, and the limit creeps up.
 */
export class Limiter {
  #limit = Infinity;
  #running = 0;
  #pause = { until: 0, reason: '' };
  #timer: NodeJS.Timeout | undefined;
  readonly #waiting = new Set<() => void>();

  /** The wait that a request would meet now. */
  get pause(): { until: number; reason: string } | undefined {
    return this.#pause.until > Date.now() ? this.#pause : undefined;
  }

  /** Waits for a place, first come first served. Every `enter` is followed by one `leave`. */
  async enter(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const admitted = await new Promise<boolean>((resolve) => {
      const admit = (): void => {
        signal.removeEventListener('abort', giveUp);
        resolve(true);
      };
      const giveUp = (): void => {
        this.#waiting.delete(admit);
        this.#admit();
        resolve(false);
      };
      signal.addEventListener('abort', giveUp, { once: true });
      this.#waiting.add(admit);
      this.#admit();
    });
    if (!admitted) signal.throwIfAborted();
  }

  leave(succeeded: boolean): void {
    this.#running--;
    if (succeeded) this.#limit += 1 / Math.sqrt(this.#limit);
    this.#admit();
  }

  /** Called before `leave`, by a request that the API turned away. */
  throttle(until: number, reason: string): void {
    this.#limit = Math.max(1, Math.min(this.#limit, this.#running / 2));
    if (until > this.#pause.until) this.#pause = { until, reason };
    this.#stopTimer();
  }

  #admit(): void {
    const pause = this.pause;
    for (const admit of this.#waiting) {
      if (pause || this.#running + 1 > this.#limit) break;
      this.#waiting.delete(admit);
      this.#running++;
      admit();
    }
    if (this.#waiting.size === 0) {
      this.#stopTimer();
      return;
    }
    this.#timer ??= setTimeout(
      () => {
        this.#timer = undefined;
        if (!pause) this.#limit++;
        this.#admit();
      },
      pause ? pause.until - Date.now() : RELAX_MS,
    );
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
