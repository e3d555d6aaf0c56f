import { openBlockers } from '../../../shared/graph';
import { LEAD, taskBranch } from '../../../shared/names';
import { isLeftToUser, isTakenOff, progressOf, type Task } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { teammatesOf } from '../roster';
import { taskRefs, type Board } from './board';

type FailureOf = (member: string) => string | undefined;

/** Why an idle team cannot finish its tasks. Tasks that only wait for these are left out. */
export function stallReasons(board: Board, config: TeamConfig, failureOf: FailureOf): string[] {
  const open = board.all.filter(({ status }) => status !== 'completed');
  const causes = new Map<string, string[]>();
  for (const task of open) {
    const cause = causeOf(task, board, config, failureOf);
    if (cause) causes.set(cause, [...(causes.get(cause) ?? []), task.id]);
  }
  if (causes.size === 0 && open.length > 0) {
    return [`${taskRefs(open.map(({ id }) => id))}: the blockers form a cycle.`];
  }
  return [...causes].map(([cause, ids]) => `${taskRefs(ids)}: ${cause}.`);
}

function causeOf(
  task: Task,
  board: Board,
  config: TeamConfig,
  failureOf: FailureOf,
): string | undefined {
  const blockers = openBlockers(task, board.tasks);
  const missing = blockers.filter((id) => !board.tasks.has(id));
  if (missing.length > 0) return `blocked by ${taskRefs(missing)}, which does not exist`;
  if (task.status === 'pending' && blockers.length > 0) return undefined;
  if (isTakenOff(task)) return takenOffAdvice(config.name, task.id);
  if (isLeftToUser(task)) return unlandedAdvice(config.name, task.id);
  if (progressOf(task).held) return 'the lead did not finish planning';
  const { owner } = task;
  if (owner === LEAD) return 'owned by the lead, who takes no tasks';
  if (!owner) {
    if (task.status === 'in_progress') {
      return 'in progress with no owner, so set it back to pending';
    }
    return teammatesOf(config).length === 0
      ? 'the team has no teammate'
      : 'no teammate is free to take it';
  }
  if (!config.members.some(({ name }) => name === owner)) {
    return `owned by ${owner}, who is not on the team`;
  }
  const failure = failureOf(owner);
  if (failure) return `${owner} failed (${failure.replace(/\.$/, '')})`;
  return task.status === 'pending'
    ? `${owner} has another task unfinished`
    : `${owner} stopped without completing it; its work is on ${taskBranch(config.name, task.id)}`;
}

/** Why a task that was completed waits, and what the user can do. */
export function takenOffAdvice(team: string, taskId: string): string {
  return `its work was taken off the team branch, ${waysOn('land it again', team, taskId)}`;
}

export function unlandedAdvice(team: string, taskId: string): string {
  return `its work has not landed, ${waysOn('land it', team, taskId)}`;
}

const waysOn = (land: string, team: string, taskId: string): string =>
  `so its dependents wait for the user, who can ${land} from ${taskBranch(team, taskId)} (kumiki task done ${taskId}), give it to a teammate, or delete it`;
