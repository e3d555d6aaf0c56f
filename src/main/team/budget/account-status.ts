import { SYSTEM, USER } from '../../../shared/names';
import type { Background } from '../background';
import type { Changes } from '../changes';
import type { SpendingQuestions } from './questions';

/** How often one member tries an account that the API refused. A refused call costs nothing. */
const PROBE_MS = { first: 5000, most: 60_000 };

/** Whether the API takes the team's key. While it does not, the team waits and the user is asked. */
export class AccountStatus {
  /** A model has answered in this run, on whatever engine. */
  answered = false;
  #probe: { timer?: NodeJS.Timeout; delay: number; due: boolean } = {
    delay: PROBE_MS.first,
    due: false,
  };

  constructor(
    private readonly questions: SpendingQuestions,
    private readonly background: Background,
    private readonly changes: Changes,
  ) {
    background.signal.addEventListener('abort', () => clearTimeout(this.#probe.timer));
  }

  get isRefused(): boolean {
    return this.questions.isOpen('account') && !this.#probe.due;
  }

  /** A call is on its way, so the other members wait for what comes of it. */
  tried(): void {
    this.#probe.due = false;
  }

  /** The key has changed, so it is worth trying at once. */
  retry(): void {
    this.questions.withdraw('account');
  }

  accepted(): void {
    clearTimeout(this.#probe.timer);
    this.#probe = { delay: PROBE_MS.first, due: false };
    this.retry();
  }

  refused(error: Error): void {
    // With nothing under way there is nothing to pause, and the user is still at hand.
    if (!this.answered) {
      this.background.halt({ status: 'failed', reason: error.message, error });
      return;
    }
    const payload = { problem: error.message };
    this.questions.ask({ type: 'account', sender: SYSTEM, target: USER, payload }, error.message);
    const probe = this.#probe;
    probe.timer ??= setTimeout(() => {
      this.#probe = { delay: Math.min(probe.delay * 2, PROBE_MS.most), due: true };
      this.changes.changed();
    }, probe.delay);
  }
}
