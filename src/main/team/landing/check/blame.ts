import { SYSTEM, USER } from '../../../../shared/names';
import type { RequestOf } from '../../../../shared/request';
import { readableAmong } from '../../settings-in-effect';
import { ignoredIn, wantedAmong } from './ignored-files';
import type { Changes } from '../../changes';
import type { Requests } from '../../requests/requests';
import type { Statuses } from '../../statuses';
import type { Rules } from '../../../project/rules/rules';
import type { Check, CheckReport, Watcher } from './check';

interface Failure extends Watcher {
  report: CheckReport;
  /** The team branch that the work was checked on top of. */
  base: string;
  taskId: string;
}

/** `again`: the user has seen to the check. `broken`: it fails on the team branch alone too. */
type Verdict = 'work' | 'again' | 'broken';

/** How the check does with no task's changes, or that the user has an offer to answer. */
type State = 'trying' | 'asking' | 'offering' | 'sound' | 'broken';

/** What other teammates wait for meanwhile. */
const WAITS: Partial<Record<State, string>> = {
  trying: 'The check is being tried without any task',
  asking: 'The check also fails without any task, and waits for your answer',
  offering: 'The check lacks something, and waits for your answer',
};

type Question = RequestOf<'broken_check'>['payload'];

/** Decides whether a failed check is the work's fault. */
export class Blame {
  /** By the check's key. Each is tried once a run. */
  readonly #states = new Map<string, State>();
  readonly #offered = new Set<string>();

  constructor(
    private readonly check: Check,
    private readonly requests: Requests,
    private readonly changes: Changes,
    private readonly statuses: Statuses,
    /** The user's, whose ignored files the check may lack. */
    private readonly checkout: { root: string; rules: Rules },
  ) {}

  /** At a check's first failure, tries it without the work, and asks the user if it fails then too. */
  async of(failure: Failure): Promise<Verdict> {
    const { key } = failure.report;
    const state = (): State | undefined => this.#states.get(key);
    let waited = false;
    for (let now = state(); now && WAITS[now]; now = state()) {
      waited = true;
      await this.statuses.showing(failure.member, { state: 'waiting', detail: WAITS[now] }, () =>
        this.changes.until(() => state() !== now, failure.signal),
      );
    }
    const { command } = this.check;
    if (!command || this.check.key !== key) return 'again';
    if (state() === 'broken') return waited ? 'again' : 'broken';

    let found = state();
    const enter = (next: State): void => {
      this.#states.set(key, next);
      this.changes.changed();
    };
    try {
      if (!found) {
        enter('trying');
        const { member, signal } = failure;
        const alone = await this.check.on(failure.base, command, { member, signal });
        if (!alone.result.passed) {
          enter('asking');
          const isSeenTo = await this.#ask(failure, await this.#questionOf(alone, 'likely'));
          found = 'broken';
          return isSeenTo ? 'again' : 'broken';
        }
        found = 'sound';
      }
      enter('offering');
      return (await this.#offer(failure)) ? 'again' : 'work';
    } finally {
      if (found) this.#states.set(key, found);
      else this.#states.delete(key);
      this.changes.changed();
    }
  }

  /** The work may be the first to need a file or a grant, which only the user can give. */
  async #offer(failure: Failure): Promise<boolean> {
    const question = await this.#questionOf(failure.report, 'named');
    const { copy, blocked } = question;
    const offer = JSON.stringify([copy, blocked?.grant]);
    // A domain was asked for while the check ran.
    const hasGrant = blocked?.grant !== undefined && !blocked.grant.domains;
    if ((!copy && !hasGrant) || this.#offered.has(offer)) return false;
    const isSeenTo = await this.#ask(failure, { ...question, onlyWithTask: true });
    this.#offered.add(offer);
    return isSeenTo;
  }

  async #questionOf({ result, ignored }: CheckReport, how: 'named' | 'likely'): Promise<Question> {
    const { step, command, output, blocked } = result;
    const { root, rules } = this.checkout;
    const had = new Set(ignored);
    const absent = (await ignoredIn(root)).filter((path) => !had.has(path));
    const wanted = wantedAmong(absent, command, output)[how];
    const copy = readableAmong(wanted, rules, root);
    const denied = wanted.filter((path) => !copy.includes(path));
    const remark = `\n[Your checkout has ${denied.join(', ')}, which a Read rule keeps from agents, and so from the check.]`;
    return {
      step,
      command,
      output: denied.length > 0 ? output + remark : output,
      blocked,
      copy: copy.length > 0 ? copy : undefined,
    };
  }

  /** True if the user wants it checked again. Changing the check is such an answer too. */
  async #ask(
    { member, taskId, base, signal, report }: Failure,
    payload: Question,
  ): Promise<boolean> {
    const changed = new AbortController();
    const either = AbortSignal.any([signal, changed.signal]);
    const watching = this.changes
      .until(() => this.check.key !== report.key, either)
      .then(
        () => changed.abort(),
        () => undefined,
      );
    try {
      const earlier = this.requests.orphans.find(
        (one) => one.type === 'broken_check' && one.payload.command === payload.command,
      );
      const request =
        earlier ??
        (await this.requests.create({
          type: 'broken_check',
          sender: member === USER ? SYSTEM : member,
          target: USER,
          taskId,
          payload,
        }));
      const detail = payload.onlyWithTask
        ? WAITS.offering
        : `${payload.step ? 'Setup' : 'The check'} also fails on ${base.slice(0, 7)}, without this task`;
      return (await this.requests.wait(request, either, detail)).status === 'approved';
    } catch (error) {
      if (signal.aborted || !changed.signal.aborted) throw error;
      return true;
    } finally {
      changed.abort();
      await watching;
    }
  }
}
