import { KumikiError } from '../../shared/errors';
import type { ClaudeTeam } from '../claude-code/team';
import type { TeamStore } from '../store/team-store';
import type { ApiContext } from './context';

/** The Claude Code team that `team` names, if no team of Kumiki's has that name. */
export async function findClaudeTeam(
  context: ApiContext,
  team: string,
): Promise<ClaudeTeam | undefined> {
  if ((await context.home.findTeam(team)) !== undefined) return undefined;
  return (await import('../views/directory')).directoryOf(context).claudeTeam(team);
}

/** For what Kumiki does only with teams that it runs itself. */
export async function openOwnTeam(context: ApiContext, team: string): Promise<TeamStore> {
  const claude = await findClaudeTeam(context, team);
  if (claude) throw new KumikiError('refused', claude.withheld().control);
  return context.home.openTeam(team);
}
