import { settingsSchema } from '../../../../shared/project/settings';
import type { CheckResult } from '../../../../shared/task';
import type { CommandRunner } from '../../../exec/command-runner';
import type { TeamSandbox } from '../../../exec/team-sandbox';
import type { LiveConfig } from '../../live-config';
import type { SettingsInEffect } from '../../settings-in-effect';
import type { TeamBranch } from '../../team-branch';
import { ignoredIn } from './ignored-files';
import { SetupTemplate } from './setup-template';
import { CheckSlots, type Turn } from './slots';
import { type CheckWorktree, checkWorktreeAt, type Contents, type Preparation } from './worktree';

/** Whoever waits for a check, and sees it run. */
export interface Watcher {
  member: string;
  signal: AbortSignal;
  onOutput?: (text: string) => void;
}

export interface CheckReport {
  result: CheckResult;
  /** After a failure: the ignored files that the check had. */
  ignored: string[];
  /** The check's, when it ran. */
  key: string;
}

interface CheckJob extends Watcher, Contents {
  command: string;
}

interface CheckOptions {
  branch: TeamBranch;
  sandbox: TeamSandbox;
  /** Holds the team's worktrees. */
  teamFolder: string;
  /** Shows what the check of a member's work is doing while `step` lasts. */
  showing: <Result>(member: string, detail: string, step: () => Promise<Result>) => Promise<Result>;
  warn: (text: string) => void;
  /** The run's. */
  signal: AbortSignal;
}

const DEFAULT_PARALLEL = settingsSchema.shape.parallelChecks.parse(undefined);

/** The team's check: what it is now, and running it on a commit, in a worktree that is no member's. */
export class Check {
  /** In the worktree at place 0, where no check runs. */
  readonly template: SetupTemplate;
  readonly #slots = new CheckSlots(() => this.parallel);

  constructor(
    private readonly inEffect: SettingsInEffect,
    private readonly config: LiveConfig,
    private readonly options: CheckOptions,
  ) {
    const first = this.#worktreeAt(0);
    const runnerAt = (port: number): CommandRunner => this.#runnerIn(first, port);
    this.template = new SetupTemplate(first, options.branch, inEffect, runnerAt, options.signal);
  }

  get command(): string | undefined {
    return this.inEffect.commands.check;
  }

  /** All but the commit that a result depends on. Once it changes, the result says nothing. */
  get key(): string {
    return this.inEffect.commandsKey;
  }

  get parallel(): number {
    const { parallelChecks } = this.inEffect.current.settings;
    // Saving any setting writes the defaults into the file too, so only another number is a choice.
    const isChosen = parallelChecks !== DEFAULT_PARALLEL;
    const usual = this.#hasHostServices && !isChosen ? 1 : parallelChecks;
    return this.config.current.options.parallelChecks ?? usual;
  }

  async on(commit: string, command: string, watcher: Watcher): Promise<CheckReport> {
    const { key, inEffect } = this;
    const { sandbox, showing } = this.options;
    const { member, signal, onOutput } = watcher;
    const job = {
      ...watcher,
      commit,
      command,
      setup: inEffect.commands.setup,
      copied: inEffect.copied,
    };
    const inTurn = (alone: boolean): Promise<CheckReport & Turn> =>
      this.#slots.take({ alone, signal }, async (turn) => ({
        ...(await this.#runAt(turn.place, job)),
        ...turn,
        key,
      }));
    const first = await showing(member, 'Running the check', () => inTurn(false));
    const hasOwnNetwork = sandbox.coversProjectCommands() && process.platform === 'linux';
    // Otherwise checks can meet on a port or in a database.
    const isIsolated = hasOwnNetwork && !this.#hasHostServices;
    if (first.result.passed || !first.overlapped || isIsolated) return first;
    onOutput?.('\nIt failed beside other checks, so it runs again alone.\n');
    return showing(member, 'Running the check again, alone', () => inTurn(true));
  }

  /** Every check reaches the same ones, such as a database. */
  get #hasHostServices(): boolean {
    const { ports, outside } = this.inEffect.grants;
    return ports.length + outside.length > 0;
  }

  #worktreeAt(place: number): CheckWorktree {
    const { branch, teamFolder } = this.options;
    return checkWorktreeAt(branch.repo, teamFolder, `check-${place}`);
  }

  #runnerIn({ name, path }: CheckWorktree, port: number): CommandRunner {
    const { branch, sandbox } = this.options;
    return sandbox.runner({
      name,
      cwd: path,
      port,
      env: {
        ...branch.identity,
        // Kept elsewhere, an environment would outlive the worktree, with its older packages.
        POETRY_VIRTUALENVS_IN_PROJECT: 'true',
        PIPENV_VENV_IN_PROJECT: '1',
      },
      access: () => ({ mode: this.config.current.options.mode, allow: this.config.current.allow }),
    });
  }

  async #runAt(place: number, job: CheckJob): Promise<Omit<CheckReport, 'key'>> {
    const worktree = this.#worktreeAt(place);
    const { path } = worktree;
    const { command, signal, onOutput } = job;
    const preparation = await worktree.prepare(job);
    const runner = this.#runnerIn(worktree, preparation.port);
    const timeoutSeconds =
      this.config.current.options.checkTimeoutSeconds ??
      this.inEffect.current.settings.checkTimeoutSeconds;
    try {
      const result =
        (await this.#setUp(path, runner, preparation, job)) ??
        (await runner.runUnattended({ kind: 'check', command, timeoutSeconds, signal, onOutput }));
      return { result, ignored: result.passed ? [] : await ignoredIn(path).catch(() => []) };
    } finally {
      await runner.close();
    }
  }

  /** The answer is its failure. */
  async #setUp(
    path: string,
    runner: CommandRunner,
    preparation: Preparation,
    job: CheckJob,
  ): Promise<CheckResult | undefined> {
    if (preparation.isWarm) return undefined;
    for (const problem of preparation.problems) this.options.warn(problem);
    const { setup, commit, signal, onOutput } = job;
    if (setup) {
      const result = await this.options.showing(job.member, 'Setting up the check', async () =>
        (await this.template.copyTo({ path, commit, signal, onOutput }))
          ? undefined
          : runner.runUnattended({ kind: 'setup', command: setup, signal, onOutput }),
      );
      if (result && !result.passed) return result;
    }
    await preparation.keep();
    return undefined;
  }
}
