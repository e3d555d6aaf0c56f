import { SYSTEM, USER } from '../../../shared/names';
import type { CheckResult } from '../../../shared/task';
import { isBoxed } from '../member/access';
import type { Run } from '../run';
import type { Workspace } from '../worktree/workspace';

interface Failure {
  check: CheckResult;
  /** The team branch that the work was checked on top of. */
  base: string;
  taskId: string;
  workspace: Workspace;
  signal: AbortSignal;
}

/** `again`: the user has seen to the check. `broken`: it fails on the team branch alone too. */
type Blame = 'work' | 'again' | 'broken';

/** How the check does with no task's changes. */
type Baseline = 'trying' | 'asking' | 'sound' | 'broken';

/** What other teammates wait for meanwhile. */
const WAITS: Partial<Record<Baseline, string>> = {
  trying: 'The check is being tried without any task',
  asking: 'The check also fails without any task, and waits for your answer',
};

/** The team's check: what it is, running it, and whether a failure is the work's fault. */
export class Check {
  /** By command. Each is tried once a run. */
  readonly #baselines = new Map<string, Baseline>();

  constructor(private readonly run: Run) {}

  get command(): string | undefined {
    return this.run.commands.check;
  }

  get parallel(): number {
    return this.run.config.options.parallelChecks ?? this.run.context.settings.parallelChecks;
  }

  on(
    workspace: Workspace,
    commit: string,
    command: string,
    signal: AbortSignal,
    onOutput?: (text: string) => void,
  ): Promise<CheckResult> {
    const seconds =
      this.run.config.options.checkTimeoutSeconds ?? this.run.context.settings.checkTimeoutSeconds;
    return workspace.visit(commit, signal, async () => {
      const { exitCode, timedOut, output } = await workspace.bench.run({
        command,
        signal,
        onOutput,
        timeoutMs: seconds * 1000,
        boxed: isBoxed(this.run),
      });
      signal.throwIfAborted();
      return {
        command,
        passed: exitCode === 0 && !timedOut,
        output: timedOut ? `${output}\nThe check timed out after ${seconds} seconds.` : output,
        at: Date.now(),
      };
    });
  }

  /** At a check's first failure, tries it without the work, and asks the user if it fails then too. */
  async blame(failure: Failure): Promise<Blame> {
    const { run } = this;
    const { command } = failure.check;
    const baseline = (): Baseline | undefined => this.#baselines.get(command);
    let waited = false;
    for (let now = baseline(); now && WAITS[now]; now = baseline()) {
      waited = true;
      await run.showing(failure.workspace.name, { state: 'waiting', detail: WAITS[now] }, () =>
        run.until(() => baseline() !== now, failure.signal),
      );
    }
    if (this.command !== command) return 'again';
    if (baseline() === 'sound') return 'work';
    if (baseline() === 'broken') return waited ? 'again' : 'broken';

    this.#baselines.set(command, 'trying');
    let found: 'sound' | 'broken' | undefined;
    try {
      const { workspace, base, signal } = failure;
      const alone = await this.on(workspace, base, command, signal);
      const blame = alone.passed ? 'work' : await this.#ask(failure, alone);
      found = alone.passed ? 'sound' : 'broken';
      return blame;
    } finally {
      if (found) this.#baselines.set(command, found);
      else this.#baselines.delete(command);
      run.changed();
    }
  }

  /** Changing the check is an answer too. */
  async #ask(
    { workspace, taskId, base, signal }: Failure,
    { command, output }: CheckResult,
  ): Promise<Blame> {
    const { run } = this;
    this.#baselines.set(command, 'asking');
    run.changed();
    const changed = new AbortController();
    const either = AbortSignal.any([signal, changed.signal]);
    const watching = run
      .until(() => this.command !== command, either)
      .then(
        () => changed.abort(),
        () => undefined,
      );
    try {
      const earlier = run.desk.orphans.find(
        (one) => one.type === 'broken_check' && one.payload.command === command,
      );
      const request =
        earlier ??
        (await run.desk.registry.create({
          type: 'broken_check',
          sender: run.member(workspace.name) ? workspace.name : SYSTEM,
          target: USER,
          taskId,
          payload: { command, output },
        }));
      const { status } = await run.desk.wait(
        request,
        either,
        `The check also fails on ${base.slice(0, 7)}, without this task`,
      );
      return status === 'approved' ? 'again' : 'broken';
    } catch (error) {
      if (signal.aborted || !changed.signal.aborted) throw error;
      return 'again';
    } finally {
      changed.abort();
      await watching;
    }
  }
}
