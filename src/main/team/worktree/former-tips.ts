/** After a take-back, or the user's reset or rebase of the team branch, work that had begun still holds the old commits. */
import { progressOf, type Task } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { commitsSince } from '../../git/read/history';

const KEPT = 2000;

/** For commits, newest first, that are about to leave the team branch. */
export function withFormerTips(team: TeamConfig, commits: string[]): TeamConfig {
  const tips = new Set([...commits, ...(team.formerTips ?? [])]);
  return { ...team, formerTips: [...tips].slice(0, KEPT) };
}

/** Where the team branch is known to have been. The landing of the task `own` is that task's work. */
export function formerTips(
  team: Pick<TeamConfig, 'baseCommit' | 'formerTips'>,
  tasks: Task[],
  own?: string,
): string[] {
  const tips = tasks.flatMap((task) => {
    const { landing, takenOff, keptIn } = progressOf(task);
    const move = task.status === 'completed' ? landing : takenOff?.landing;
    return move ? [move.from, move.to, ...(keptIn && task.id !== own ? [keptIn] : [])] : [];
  });
  const ownTask = tasks.find(({ id }) => id === own);
  const ownEnd = ownTask && progressOf(ownTask).takenOff?.landing?.to;
  return [team.baseCommit, ...(team.formerTips ?? []), ...tips].filter((id) => id !== ownEnd);
}

/**
 * The newest of `former` that `work` holds and `tip` does not: its own changes begin there.
 * What it holds through `mergeIn` is meant to come.
 */
export async function droppedStart(
  cwd: string,
  work: string,
  tip: string,
  former: string[],
  mergeIn?: string,
): Promise<string | undefined> {
  const tips = new Set(former);
  return (await commitsSince(cwd, [tip, mergeIn ?? tip], work)).find((commit) => tips.has(commit));
}
