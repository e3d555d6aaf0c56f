import type { Requests } from '../requests/requests';
import type { ShownStatus } from '../statuses';
import type { Reports } from './reports';

/** After this many failures in a row only the user can wake a member, or the lead would keep trying. */
const FAILURES_BEFORE_USER = 3;

type Stop = { why: 'interrupt' } | { why: 'failure'; reason: string; error?: unknown };

/** Why a member makes no move of its own until it is retried or woken, and who is told of that. */
export class StopState {
  current: Stop | undefined;
  #failures = 0;

  constructor(
    private readonly name: string,
    private readonly status: ShownStatus,
    private readonly reports: Reports,
    private readonly requests: Requests,
  ) {}

  get failure(): string | undefined {
    return this.current?.why === 'failure' ? this.current.reason : undefined;
  }

  get interrupted(): boolean {
    return this.current?.why === 'interrupt';
  }

  get onlyUserWakes(): boolean {
    return this.interrupted || this.#failures >= FAILURES_BEFORE_USER;
  }

  lift(): void {
    this.current = undefined;
  }

  forgetFailures(): void {
    this.#failures = 0;
  }

  async interrupt(): Promise<void> {
    this.current = { why: 'interrupt' };
    await this.reports.interrupted();
  }

  fail(reason: string, error: unknown): void {
    const known = this.failure === reason;
    this.current = { why: 'failure', reason, error };
    this.#failures++;
    this.status.set({ state: 'failed', detail: reason });
    if (!known) this.report();
  }

  /** For a reason that only the user should overrule. It is reported once the member's step ends. */
  failForGood(reason: string): void {
    this.#failures = FAILURES_BEFORE_USER;
    this.current = { why: 'failure', reason };
  }

  /** Tells the user and the lead of a failure, if there is one. */
  report(): void {
    if (this.failure !== undefined) this.reports.failed(this.failure);
  }

  /** Shows the stop, and passes on to the user what the member was asked. */
  async hold(): Promise<void> {
    this.status.set(
      this.interrupted
        ? { state: 'waiting', detail: 'Interrupted: waits for your message', interrupted: true }
        : { state: 'failed', detail: this.failure },
    );
    for (const { id, target } of this.requests.pending) {
      if (target === this.name) await this.requests.escalate(id, `${target} cannot answer now.`);
    }
  }
}
