import { join } from 'node:path';
import { commandsInEffect } from '../../shared/commands';
import { grantOfferedBy } from '../../shared/request';
import { mergeGrants, type SomeGrants } from '../../shared/sandbox';
import type { CheckResult } from '../../shared/task';
import type { TeamConfig } from '../../shared/team';
import { secondsFor, type ProjectCommand } from '../exec/command-runner';
import { openTeamSandbox } from '../exec/team-sandbox';
import { grantsInEffect } from '../project/in-effect';
import { readRemembered } from '../project/remembered';
import { readProject, type Project } from '../project/settings';
import { fillWorktree } from '../git/worktree/fill';
import type { Repository } from '../git/repository';
import type { TeamStore } from '../store/team-store';
import { copiedInEffect } from '../team/settings-in-effect';
import { whySetupCannotRun } from '../team/worktree/lockfiles';
import type { UserEnvironment } from './user-environment';
import type { Job } from './job';

/** Where a setup, a check or a teardown runs outside any run of a team. */
export interface Site {
  /** The user's checkout, whose settings count. */
  checkout: string;
  worktree: string;
  team?: TeamConfig;
  member?: string;
  /** For one that is no member's. */
  port?: number;
  job?: Job;
  /** For a dev server, which has no time limit: hears how it can be reached. */
  server?: { onEntrance: (path: string) => void; onOutput: (text: string) => void };
}

export type Outcome = Pick<CheckResult, 'passed' | 'output' | 'step' | 'blocked'>;

export function projectAt(
  { home, claudeHome }: UserEnvironment,
  checkout: string,
  folder: string | undefined,
): Promise<Project> {
  return readProject({ home, claudeHome, repo: checkout, folder });
}

/** The team's own wins over the repository's, and an empty one means none. */
export function commandOf(
  kind: 'setup' | 'check',
  project: Project,
  team?: TeamConfig,
): string | undefined {
  return commandsInEffect(project, team?.options)[kind];
}

/** A command of the repository's that would run, if the user trusted it. */
export function untrustedCommand(
  kind: 'setup' | 'check' | 'teardown',
  { trust }: Project,
  team?: TeamConfig,
): string | undefined {
  if (trust.trusted || (kind !== 'teardown' && team?.options[kind] !== undefined)) return undefined;
  return trust.items.find((item) => item.kind === kind)?.text;
}

/** Gives a worktree what a team's own get. The answer names what failed. */
export async function fillForTeam(
  { home }: UserEnvironment,
  repo: Repository,
  project: Project,
  { checkout, worktree, team }: Site,
): Promise<string[]> {
  const remembered = await readRemembered(home, checkout);
  const copied = copiedInEffect({ project, remembered }, checkout, team);
  return (await fillWorktree(repo, worktree, copied)).problems;
}

/** Setup needs the same domains to check a team's work as it did to make it. */
async function domainsAllowedIn(store: TeamStore): Promise<SomeGrants> {
  const domains = (await store.requests.list()).flatMap((request) => {
    // One that was kept counts for as long as it is.
    const isForRun = request.status === 'approved' && !request.answer?.remember;
    return (isForRun && request.type === 'permission' && grantOfferedBy(request)?.domains) || [];
  });
  return { domains };
}

/**
 * Runs commands in order until one fails. They run code that agents wrote, so they get a
 * teammate's sandbox. Nobody can be asked here, so only the domains allowed so far are open.
 */
export async function runCommands(
  user: UserEnvironment,
  project: Project,
  { checkout, worktree, team, member = 'kumiki', job, server, ...site }: Site,
  commands: string[],
): Promise<Outcome> {
  const { home, claudeHome, env } = user;
  const settings = await home.readSettings();
  const remembered = await readRemembered(home, checkout);
  const grants = mergeGrants(
    grantsInEffect({ settings, project, remembered }, team?.options),
    team && (await domainsAllowedIn(home.team(team.name))),
  );
  const mode = team?.options.mode ?? settings.mode;
  const seconds = team?.options.checkTimeoutSeconds ?? settings.checkTimeoutSeconds;
  const onOutput = (text: string): void => {
    server?.onOutput(text);
    job?.onOutput(text);
  };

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
    const port =
      site.port ??
      team?.members.concat(team.formerMembers).find(({ name }) => name === member)?.port;
    const runner = sandbox.runner({
      name: member,
      cwd: worktree,
      port,
      access: () => ({ mode, allow: team?.allow ?? [] }),
    });
    let output = '';
    for (const command of commands) {
      job?.signal.throwIfAborted();
      onOutput(`$ ${command}\n`);
      const step = command === commandOf('setup', project, team) ? 'setup' : undefined;
      const hindrance = step && (await whySetupCannotRun(worktree));
      if (hindrance) {
        onOutput(`${hindrance}\n`);
        return { passed: false, step, output: `${output}$ ${command}\n${hindrance}` };
      }
      const what: ProjectCommand = server
        ? { kind: 'server', command, onEntrance: server.onEntrance }
        : step
          ? { kind: step, command }
          : { kind: 'check', command, timeoutSeconds: seconds };
      const result = await runner.run({ ...what, signal: job?.signal, onOutput });
      job?.signal.throwIfAborted();
      const late = result.timedOut ? `\nIt timed out after ${secondsFor(what)} seconds.\n` : '';
      if (late) onOutput(late);
      output += `$ ${command}\n${result.output}${late}`;
      if (result.exitCode !== 0) return { passed: false, step, output, blocked: result.blocked };
    }
    return { passed: true, output };
  } finally {
    await sandbox.close();
  }
}
