import { KumikiError } from '../../../../shared/errors';
import { USER } from '../../../../shared/names';
import { failureOf, progressOf, type CheckResult } from '../../../../shared/task';
import { paragraphs } from '../../../lib/text';
import type { Check } from '../check/check';
import { nameOf, type Step } from './line';
import type { Rebuilt } from './plan';

/** The checks of one take-back or undo. A commit that is built again is not checked again. */
export class ReplayChecks {
  readonly #results = new Map<string, CheckResult>();
  #isSound = false;

  constructor(
    private readonly check: Pick<Check, 'command' | 'parallel' | 'on'>,
    private readonly signal: AbortSignal,
  ) {}

  resultFor(commit: string): CheckResult | undefined {
    return this.#results.get(commit);
  }

  /** Those not yet known to pass: each task that had landed with a check, and the last revert. */
  due({ places }: Rebuilt): [step: Step, commit: string][] {
    if (!this.check.command) return [];
    const lastRevert = [...places.keys()].findLast(({ isRevert }) => isRevert);
    return [...places].flatMap(([step, { to }]): [Step, string][] => {
      const { task, isRevert } = step;
      const isChecked = isRevert ? step === lastRevert : task && progressOf(task).check;
      return isChecked && !this.#results.get(to)?.passed ? [[step, to]] : [];
    });
  }

  /** The first that fails. Throws if that says nothing of the new commit. */
  async run(rebuilt: Rebuilt): Promise<{ step: Step; result: CheckResult } | undefined> {
    const failure = await this.#firstFailure(this.due(rebuilt));
    if (!failure || this.#isSound) return failure;
    const { step } = failure;
    const before = await this.#on(step.isRevert ? rebuilt.line.start : step.to, this.signal);
    this.#isSound = before.passed;
    if (before.passed) return failure;
    throw new KumikiError(
      'refused',
      paragraphs(
        `Nothing was changed, as the check now fails even with ${nameOf(step)} as it landed: mend the check, then try again.`,
        failureOf(before),
        before.output,
      ),
    );
  }

  async #firstFailure(
    due: [Step, string][],
  ): Promise<{ step: Step; result: CheckResult } | undefined> {
    const cancel = new AbortController();
    const signal = AbortSignal.any([this.signal, cancel.signal]);
    const started: Promise<CheckResult>[] = [];
    try {
      for (const [at, [step]] of due.entries()) {
        for (const [, commit] of due.slice(started.length, at + this.check.parallel)) {
          const result = this.#on(commit, signal);
          // It is awaited in its turn.
          result.catch(() => undefined);
          started.push(result);
        }
        const result = await started[at];
        if (result?.passed === false) return { step, result };
      }
      return undefined;
    } finally {
      cancel.abort();
      await Promise.allSettled(started);
    }
  }

  async #on(commit: string, signal: AbortSignal): Promise<CheckResult> {
    const { result } = await this.check.on(commit, this.check.command ?? '', {
      member: USER,
      signal,
    });
    this.#results.set(commit, result);
    return result;
  }
}
