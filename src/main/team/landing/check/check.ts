import { settingsSchema } from '../../../../shared/settings';
import { CheckRunner, type CheckOutcome } from './runner';
import type { Run } from '../../run/run';

/** Whoever waits for a check, and sees it run. */
export interface Watcher {
  member: string;
  signal: AbortSignal;
  onOutput?: (text: string) => void;
}

export interface CheckReport extends CheckOutcome {
  /** The check’s, when it ran. */
  key: string;
}

const DEFAULT_PARALLEL = settingsSchema.shape.parallelChecks.parse(undefined);

/** The team's check: what it is now, and running it on a commit. */
export class Check {
  #runner: CheckRunner | undefined;

  constructor(private readonly run: Run) {}

  get command(): string | undefined {
    return this.run.commands.check;
  }

  /** All but the commit that a result depends on. Once it changes, the result says nothing. */
  get key(): string {
    const { commands, grants, copied } = this.run;
    // A domain is granted while a check waits for it, and that check goes on.
    return JSON.stringify([commands, { ...grants, domains: undefined }, copied]);
  }

  get parallel(): number {
    const { parallelChecks } = this.run.context.sources.current.settings;
    // Saving any setting writes the defaults into the file too, so only another number is a choice.
    const isChosen = parallelChecks !== DEFAULT_PARALLEL;
    const usual = this.#hasHostServices && !isChosen ? 1 : parallelChecks;
    return this.run.config.options.parallelChecks ?? usual;
  }

  async on(commit: string, command: string, { member, ...watcher }: Watcher): Promise<CheckReport> {
    const { run, key } = this;
    const { sandbox, sources } = run.context;
    const hasOwnNetwork = sandbox.coversProjectCommands() && process.platform === 'linux';
    const outcome = await (this.#runner ??= this.#makeRunner()).run({
      ...watcher,
      commit,
      command,
      setup: run.commands.setup,
      copied: run.copied,
      timeoutSeconds:
        run.config.options.checkTimeoutSeconds ?? sources.current.settings.checkTimeoutSeconds,
      sharesNetwork: !hasOwnNetwork || this.#hasHostServices,
      showing: (detail, step) =>
        run.showing(member, { state: 'working', detail, landing: true }, step),
    });
    return { ...outcome, key };
  }

  /** Every check reaches the same ones, such as a database. */
  get #hasHostServices(): boolean {
    const { ports, outside } = this.run.grants;
    return ports.length + outside.length > 0;
  }

  #makeRunner(): CheckRunner {
    const { run } = this;
    const { repo, host, sandbox, identity } = run.context;
    return new CheckRunner({
      repo,
      teamFolder: host.home.worktreesDir(run.config.name),
      parallel: () => this.parallel,
      onProblem: (text) => run.notice({ level: 'warning', text }),
      runner: ({ name, path, port }) =>
        sandbox.runner({
          name,
          cwd: path,
          port,
          env: {
            ...identity,
            // Kept elsewhere, an environment would outlive the worktree, with its older packages.
            POETRY_VIRTUALENVS_IN_PROJECT: 'true',
            PIPENV_VENV_IN_PROJECT: '1',
          },
          access: () => ({ mode: run.config.options.mode, allow: run.config.allow }),
        }),
    });
  }
}
