import { join } from 'node:path';
import type { CheckResult } from '../../../../shared/task';
import type { CommandRunner } from '../../../exec/command-runner';
import type { Repository } from '../../../git/repository';
import { ignoredIn } from './ignored-files';
import { CheckSlots, type Turn } from './slots';
import { CheckWorktree, checksFolder, type Contents, type Preparation } from './worktree';

export interface RunnerOptions {
  repo: Repository;
  /** Holds the team's worktrees. */
  teamFolder: string;
  /** Opens a worktree for commands, which get its name and its port. */
  runner: (worktree: { name: string; path: string; port: number }) => CommandRunner;
  parallel: () => number;
  onProblem: (text: string) => void;
}

export interface CheckJob extends Contents {
  command: string;
  timeoutSeconds: number;
  /** Checks can meet on a port or in a database. */
  sharesNetwork: boolean;
  signal: AbortSignal;
  onOutput?: (text: string) => void;
  /** Shows what it is doing while `step` lasts. */
  showing: <Result>(detail: string, step: () => Promise<Result>) => Promise<Result>;
}

export interface CheckOutcome {
  result: CheckResult;
  /** After a failure: the ignored files that the check had. */
  ignored: string[];
}

/** Runs checks, each in a worktree that no member works in. */
export class CheckRunner {
  readonly #turns: CheckSlots;

  constructor(private readonly options: RunnerOptions) {
    this.#turns = new CheckSlots(options.parallel);
  }

  async run(job: CheckJob): Promise<CheckOutcome> {
    const inTurn = (alone: boolean): Promise<CheckOutcome & Turn> =>
      this.#turns.take({ alone, signal: job.signal }, async (turn) => ({
        ...(await this.#runAt(turn.place, job)),
        ...turn,
      }));
    const first = await job.showing('Running the check', () => inTurn(false));
    if (first.result.passed || !first.overlapped || !job.sharesNetwork) return first;
    job.onOutput?.('\nIt failed beside other checks, so it runs again alone.\n');
    return job.showing('Running the check again, alone', () => inTurn(true));
  }

  async #runAt(place: number, job: CheckJob): Promise<CheckOutcome> {
    const { repo, teamFolder } = this.options;
    const worktree = new CheckWorktree(repo, join(checksFolder(teamFolder), `check-${place}`));
    const { name, path } = worktree;
    const { command, timeoutSeconds, signal, onOutput } = job;
    const preparation = await worktree.prepare(job);
    const runner = this.options.runner({ name, path, port: preparation.port });
    try {
      const result =
        (await this.#setUp(runner, preparation, job)) ??
        (await runner.runUnattended({ kind: 'check', command, timeoutSeconds, signal, onOutput }));
      return { result, ignored: result.passed ? [] : await ignoredIn(path).catch(() => []) };
    } finally {
      await runner.close();
    }
  }

  /** The answer is its failure. */
  async #setUp(
    runner: CommandRunner,
    preparation: Preparation,
    job: CheckJob,
  ): Promise<CheckResult | undefined> {
    if (preparation.isWarm) return undefined;
    for (const problem of preparation.problems) this.options.onProblem(problem);
    const { setup, signal, onOutput } = job;
    if (setup) {
      const result = await job.showing('Setting up the check', () =>
        runner.runUnattended({ kind: 'setup', command: setup, signal, onOutput }),
      );
      if (!result.passed) return result;
    }
    await preparation.keep();
    return undefined;
  }
}
