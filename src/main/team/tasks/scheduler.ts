import { randomUUID } from 'node:crypto';
import { failedWith } from '../../../shared/errors';
import { openBlockers } from '../../../shared/graph';
import { LEAD, sameName, SYSTEM, taskBranch } from '../../../shared/names';
import {
  isTakenOff,
  progressOf,
  withProgress,
  type Progress,
  type Task,
} from '../../../shared/task';
import type { Member, TeamConfig } from '../../../shared/team';
import type { MessageOf } from '../mail/messages';
import { taskRefs } from './board';
import { showProgress } from './progress';
import { wordingOf } from './rewording';
import { teammatesOf } from '../roster';
import type { Run } from '../run/run';

/** A read-only teammate takes unowned tasks only if nobody could write for them. */
export function mayTake(config: TeamConfig, member: Member, task: Task): boolean {
  if (task.owner) return sameName(task.owner, member.name);
  if (!member.readOnly) return true;
  // Completing such a task would land code that it has not seen.
  const { begun, mergeIn } = progressOf(task);
  return !begun && !mergeIn && teammatesOf(config).every(({ readOnly }) => readOnly);
}

/** What an earlier attempt at a task leaves behind. */
const FRESH: Progress = {
  stage: undefined,
  waitsFor: undefined,
  landing: undefined,
  collisions: undefined,
  assignment: undefined,
  wording: undefined,
  completedAt: undefined,
  worktreeLost: undefined,
};

export const newAssignment = (owner: Member | undefined, task: Task): Progress => ({
  ...FRESH,
  ...(!owner?.readOnly && { begun: true }),
  assignment: `assignment:${randomUUID()}`,
  wording: { digest: wordingOf(task) },
  startedAt: Date.now(),
});

/** Its last owner has yet to commit its work and let go of the branch. */
export function isHeldByAnother(run: Run, taskId: string, name: string): boolean {
  return [...run.worktrees.values()].some((one) => one.taskId === taskId && one.name !== name);
}

/** Gives an idle teammate the lowest ready task that it may take, or only the task `id`. */
export async function claimTask(run: Run, member: Member, id?: string): Promise<Task | undefined> {
  const suits = (task: Task): boolean =>
    (id === undefined || task.id === id) &&
    mayTake(run.config, member, task) &&
    // The lead may be about to spawn the writer.
    (!member.readOnly || !!task.owner || !run.members.get(LEAD)?.inTurn) &&
    !isHeldByAnother(run, task.id, member.name);
  const { ready, spokenFor } = run.board;
  const wanted = ready.find((task) => !spokenFor.has(task.id) && suits(task));
  if (!wanted) return undefined;
  spokenFor.add(wanted.id);
  try {
    if (wanted.blockedBy.length > 0) await run.landedWork.verify();
    if (wanted.owner && wanted.owner !== member.name) {
      // It was named before it was spawned, and spelt another way.
      await run.store.tasks.update(wanted.id, (task) =>
        suits(task) ? { ...task, owner: member.name } : task,
      );
    }
    return await run.store.tasks.claim(member.name, {
      mayTake: suits,
      progress: (task) => newAssignment(member, task),
    });
  } finally {
    spokenFor.delete(wanted.id);
    // It got a lower one instead, so this one is free again.
    const isLeft = run.board.tasks.get(wanted.id)?.status === 'pending';
    if (isLeft && run.board.runningFor(member.name).length > 0) run.poke();
  }
}

/** Unless another process has deleted it, or given it to someone else, just now. */
export async function releaseTask(run: Run, id: string, by: string): Promise<void> {
  try {
    await run.store.tasks.update(id, (task) =>
      task.owner === by && task.status !== 'completed' ? released(task) : task,
    );
    run.record(id, by, 'released it');
  } catch (error) {
    if (!failedWith(error, 'not_found')) throw error;
  }
}

export function released(task: Task, owner?: string): Task {
  return withProgress({ ...task, status: 'pending', owner }, FRESH);
}

/** Lets the tasks of the lead's finished turn be assigned. */
export async function releaseHolds(run: Run): Promise<void> {
  for (const { id } of run.board.held) await showProgress(run, id, { held: undefined });
}

export function assignmentOf(
  run: Run,
  task: Task,
  remarks: string[],
): MessageOf<'task_assignment'> {
  const blockers = task.blockedBy.flatMap((id) => {
    const blocker = run.board.tasks.get(id);
    if (blocker?.status !== 'completed') return [];
    return { id, subject: blocker.subject, note: progressOf(blocker).note };
  });
  return {
    type: 'task_assignment',
    taskId: task.id,
    subject: task.subject,
    description: task.description,
    assignedBy: progressOf(task).createdBy ?? SYSTEM,
    blockers,
    remarks,
  };
}

/** Why an idle team cannot finish its tasks. Tasks that only wait for these are left out. */
export function stallReasons(run: Run): string[] {
  const { tasks } = run.board;
  const open = run.board.all.filter(({ status }) => status !== 'completed');
  const causes = new Map<string, string[]>();
  for (const task of open) {
    const cause = causeOf(run, task, openBlockers(task, tasks));
    if (cause) causes.set(cause, [...(causes.get(cause) ?? []), task.id]);
  }
  if (causes.size === 0 && open.length > 0) {
    return [`${taskRefs(open.map(({ id }) => id))}: the blockers form a cycle.`];
  }
  return [...causes].map(([cause, ids]) => `${taskRefs(ids)}: ${cause}.`);
}

function causeOf(run: Run, task: Task, blockers: string[]): string | undefined {
  const missing = blockers.filter((id) => !run.board.tasks.has(id));
  if (missing.length > 0) return `blocked by ${taskRefs(missing)}, which does not exist`;
  if (task.status === 'pending' && blockers.length > 0) return undefined;
  if (isTakenOff(task)) return takenOffAdvice(run.config.name, task.id);
  if (progressOf(task).held) return 'the lead did not finish planning';
  const { owner } = task;
  if (owner === LEAD) return 'owned by the lead, who takes no tasks';
  if (!owner) {
    if (task.status === 'in_progress') {
      return 'in progress with no owner, so set it back to pending';
    }
    return teammatesOf(run.config).length === 0
      ? 'the team has no teammate'
      : 'no teammate is free to take it';
  }
  if (!run.member(owner)) return `owned by ${owner}, who is not on the team`;
  const failure = run.members.get(owner)?.stopState.failure;
  if (failure) return `${owner} failed (${failure.replace(/\.$/, '')})`;
  return task.status === 'pending'
    ? `${owner} has another task unfinished`
    : `${owner} stopped without completing it; its work is on ${taskBranch(run.config.name, task.id)}`;
}

/** Why a task that was completed waits, and what the user can do. */
export function takenOffAdvice(team: string, taskId: string): string {
  return `its work was taken off the team branch, so its dependents wait for the user, who can land it again from ${taskBranch(team, taskId)} (Land now, or "kumiki task done ${taskId}"), give it to a teammate, or delete it`;
}
