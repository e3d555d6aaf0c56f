import { randomUUID } from 'node:crypto';
import type { Run } from '../run/run';
import type { LiveMember } from './member';
import { notifyLead } from './wind-down';

/** After this many failures in a row only the user can wake a member, or the lead would keep trying. */
const FAILURES_BEFORE_USER = 3;

type Stop = { why: 'interrupt' } | { why: 'failure'; reason: string; error?: unknown };

/** Why a member makes no move of its own until it is retried or woken, and who is told of that. */
export class StopState {
  current: Stop | undefined;
  #failures = 0;

  constructor(
    private readonly run: Run,
    private readonly member: LiveMember,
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
    await notifyLead(this.run, this.member, randomUUID(), { idleReason: 'interrupted' });
  }

  fail(reason: string, error: unknown): void {
    const known = this.failure === reason;
    this.current = { why: 'failure', reason, error };
    this.#failures++;
    this.member.status.set({ state: 'failed', detail: reason });
    if (!known) this.report();
  }

  /** For a reason that only the user should overrule. It is reported once the member's step ends. */
  failForGood(reason: string): void {
    this.#failures = FAILURES_BEFORE_USER;
    this.current = { why: 'failure', reason };
  }

  /** Tells the user and the lead of a failure, if there is one. */
  report(): void {
    const { run, member, failure } = this;
    if (failure === undefined) return;
    run.notice({ level: 'error', member: member.name, text: `${member.name} failed: ${failure}` });
    run.track(
      notifyLead(run, member, randomUUID(), { idleReason: 'failed', failureReason: failure }),
    );
  }

  /** Shows the stop, and passes on to the user what the member was asked. */
  async hold(): Promise<void> {
    const { run, member } = this;
    member.status.set(
      this.interrupted
        ? { state: 'waiting', detail: 'Interrupted: waits for your message', interrupted: true }
        : { state: 'failed', detail: this.failure },
    );
    for (const { id, target } of run.requests.pending) {
      if (target === member.name) await run.requests.escalate(id, `${target} cannot answer now.`);
    }
  }
}
