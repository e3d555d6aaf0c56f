import { type Commands, commandsInEffect } from '../../shared/project/commands';
import { projectPath, type TeamView } from '../../shared/views';
import type { Cli } from './cli';

/** What a team runs, or would run if it were started now. Undefined if that cannot be told. */
export async function commandsOfTeam(cli: Cli, view: TeamView): Promise<Commands | undefined> {
  const repo = projectPath(view);
  if (repo === undefined || !view.options) return undefined;
  if (view.runner) return commandsInEffect(view.projectCommands, view.options);
  const found = await cli.call('repo.inspect', { repo }).catch(() => undefined);
  const isLeftOut = !found?.trust.trusted && view.options.ignoreUntrusted;
  return found && commandsInEffect(isLeftOut ? {} : found.configured, view.options);
}

/** Keeps the team's own setup, check and grants for the later teams of its repository. */
export async function rememberTeam(cli: Cli, team: string): Promise<void> {
  const view = await cli.call('team.show', { team });
  const { setup, check, grants } = view.options ?? {};
  await cli.call('repo.remember', { repo: projectPath(view) ?? '', setup, check, grants });
}
