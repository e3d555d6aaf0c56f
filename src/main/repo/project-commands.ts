import { join } from 'node:path';
import { commandsInEffect } from '../../shared/project/commands';
import { grantOfferedBy } from '../../shared/request';
import { mergeGrants, type SomeGrants } from '../../shared/project/sandbox';
import type { CheckResult } from '../../shared/task';
import type { TeamConfig } from '../../shared/team';
import { openTeamSandbox } from '../exec/team-sandbox';
import { grantsInEffect } from '../project/in-effect';
import { readRemembered } from '../project/remembered';
import { readProject, type Project } from '../project/settings';
import { fillWorktree } from '../git/worktree/fill';
import type { Repository } from '../git/repository';
import type { TeamStore } from '../store/team-store';
import { copiedInEffect } from '../team/settings-in-effect';
import type { UserEnvironment } from './user-environment';
import type { Job } from './job';

/** Whose commands they are. */
interface Origin {
  /** The user's checkout, whose settings count. */
  checkout: string;
  team?: TeamConfig;
  /** The project's sub-folder. By default, the team's. */
  folder?: string;
}

interface CommandPlace {
  worktree: string;
  member?: string;
  /** For one that is no member's. */
  port?: number;
  job?: Job;
  /** The user has not agreed to the commands, so they run only in a sandbox. */
  isProposed?: boolean;
}

type Command = { command: string } & (
  | { kind: 'setup' | 'teardown' | 'git hook' }
  | { kind: 'check' }
  | { kind: 'server'; onEntrance: (path: string) => void }
);

/** Setup needs the same domains to check a team's work as it did to make it. */
async function domainsAllowedIn(store: TeamStore): Promise<SomeGrants> {
  const domains = (await store.requests.list()).flatMap((request) => {
    // One that was kept counts for as long as it is.
    const isForRun = request.status === 'approved' && !request.answer?.remember;
    return (isForRun && request.type === 'permission' && grantOfferedBy(request)?.domains) || [];
  });
  return { domains };
}

/** A project's setup, check and teardown, outside any run of a team. */
export class ProjectCommands {
  private constructor(
    private readonly user: UserEnvironment,
    private readonly origin: Origin,
    readonly project: Project,
  ) {}

  static async open(user: UserEnvironment, origin: Origin): Promise<ProjectCommands> {
    const { home, claudeHome } = user;
    const { checkout: repo, team, folder = team?.folder } = origin;
    return new ProjectCommands(user, origin, await readProject({ home, claudeHome, repo, folder }));
  }

  /** The team's own wins over the repository's, and an empty one means none. */
  commandOf(kind: 'setup' | 'check'): string | undefined {
    return commandsInEffect(this.project, this.origin.team?.options)[kind];
  }

  /** A command of the repository's that would run, if the user trusted it. */
  untrusted(kind: 'setup' | 'check' | 'teardown'): string | undefined {
    const { trusted, items } = this.project.trust;
    const isTeamsOwn = kind !== 'teardown' && this.origin.team?.options[kind] !== undefined;
    return trusted || isTeamsOwn ? undefined : items.find((item) => item.kind === kind)?.text;
  }

  /** Gives a worktree what a team's own get. The answer names what failed. */
  async fill(repo: Repository, worktree: string): Promise<string[]> {
    const { checkout, team } = this.origin;
    const remembered = await readRemembered(this.user.home, checkout);
    const copied = copiedInEffect({ project: this.project, remembered }, checkout, team);
    return (await fillWorktree(repo, worktree, copied)).problems;
  }

  /** What setup started, such as a database, would outlive the folder. A stop does not skip this. */
  async undoSetup(worktree: string): Promise<void> {
    const command = this.commandOf('setup') && this.project.teardown;
    if (command) await this.run({ worktree }, { kind: 'teardown', command });
  }

  /**
   * Runs commands in order until one fails. They run code that agents wrote, so they get a
   * teammate's sandbox. Nobody can be asked here, so only the domains allowed so far are open.
   */
  async run(
    { worktree, member = 'kumiki', job, ...place }: CommandPlace,
    ...commands: [Command, ...Command[]]
  ): Promise<CheckResult> {
    const { project } = this;
    const { home, claudeHome, env } = this.user;
    const { checkout, team } = this.origin;
    const settings = await home.readSettings();
    const remembered = await readRemembered(home, checkout);
    const grants = mergeGrants(
      grantsInEffect({ settings, project, remembered }, team?.options),
      team && (await domainsAllowedIn(home.team(team.name))),
    );
    const mode = team?.options.mode ?? settings.mode;
    const timeoutSeconds = team?.options.checkTimeoutSeconds ?? settings.checkTimeoutSeconds;

    const sandbox = await openTeamSandbox({
      home,
      claudeHome,
      env,
      settings,
      grants: () => grants,
      mode: () => mode,
      project,
      repo: checkout,
      team: team?.name,
      stateDir: join(home.root, 'commands'),
      onProblem: () => undefined,
      askDomain: () => Promise.resolve(false),
    });
    try {
      if (place.isProposed && !sandbox.coversProjectCommands()) {
        const [{ command }] = commands;
        const output = `With no sandbox, "${command}" runs only if .kumiki.json names it.`;
        return { command, passed: false, output, at: Date.now() };
      }
      const port =
        place.port ??
        team?.members.concat(team.formerMembers).find(({ name }) => name === member)?.port;
      const runner = sandbox.runner({
        name: member,
        cwd: worktree,
        port,
        access: () => ({ mode, allow: team?.allow ?? [] }),
      });
      const runOne = async (one: Command, before: string): Promise<CheckResult> => {
        const heading = `$ ${one.command}\n`;
        job?.onOutput(heading);
        const limited = one.kind === 'check' ? { ...one, timeoutSeconds } : one;
        const result = await runner.runUnattended({ ...limited, ...job });
        return { ...result, output: before + heading + result.output };
      };
      const [first, ...rest] = commands;
      let result = await runOne(first, '');
      for (const next of rest) if (result.passed) result = await runOne(next, result.output);
      return result;
    } finally {
      await sandbox.close();
    }
  }
}
