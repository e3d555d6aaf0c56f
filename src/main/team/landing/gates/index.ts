import { KumikiError } from '../../../../shared/errors';
import { openBlockers } from '../../../../shared/graph';
import { USER } from '../../../../shared/names';
import type { Answer, RequestOf } from '../../../../shared/request';
import { progressOf, type Task } from '../../../../shared/task';
import { paragraphs } from '../../../lib/text';
import { taskRefs } from '../../tasks/board';
import { HOOK_BLOCK_LIMIT, taskCompletedHooks } from '../hooks';
import type { Run } from '../../run/run';
import type { MemberWorktree } from '../../worktree/member-worktree';
import type { TaskChange } from '../change';
import type { Completion } from '../land';
import { released } from '../../tasks/attempt';

/**
 * A blocker added to a running task holds its landing. If the rest of the team runs out of work
 * first, only this teammate can do the blocker, so it puts its task aside.
 */
export async function waitForBlockers(
  run: Run,
  task: Task,
  { by, signal }: Completion,
): Promise<void> {
  const blockers = (): string[] =>
    openBlockers(run.board.tasks.get(task.id) ?? task, run.board.tasks);
  if (blockers().length === 0) return;
  const names = taskRefs(blockers());
  const member = run.members.get(by);
  if (!member) {
    throw new KumikiError(
      'refused',
      `#${task.id} is blocked by ${names}: complete or unlink that first.`,
    );
  }
  await run.board.setStage(task.id, 'queued', `${names} must land first`);
  const cleared = await run.showing(
    by,
    { state: 'waiting', detail: `Waits for ${names} to land`, landing: true },
    () => member.park(() => blockers().length === 0, signal),
  );
  if (cleared) return;
  await member.assignment.giveUp(() =>
    run.store.tasks.update(task.id, (fresh) => released(fresh, by)),
  );
  throw new KumikiError(
    'refused',
    `#${task.id} cannot land before ${names}, which nobody else can do now. Your work is kept on its branch, and the task comes back to you once it is free. End your turn.`,
  );
}

/** True if any hook ran. */
export async function passHooks(
  run: Run,
  task: Task,
  worktree: MemberWorktree,
  { by, signal }: Completion,
): Promise<boolean> {
  const result = await taskCompletedHooks(run, worktree, task, signal);
  if (!result) return false;
  const member = run.members.get(by);
  if (!result.blocked) {
    if (member) member.assignment.hookBlocks = 0;
    return true;
  }
  if (member && ++member.assignment.hookBlocks >= HOOK_BLOCK_LIMIT) {
    member.assignment.hookBlocks = 0;
    member.stopAsFailed(
      `A TaskCompleted hook blocked #${task.id} ${HOOK_BLOCK_LIMIT} times: ${result.blocked}`,
    );
  }
  throw new KumikiError(
    'refused',
    `A TaskCompleted hook keeps #${task.id} open:\n${result.blocked}`,
  );
}

/**
 * Asks the user if they review this task anyway, or if there are `reasons` why it cannot land
 * without them. True if they were asked, and approved.
 */
export async function passReview(
  run: Run,
  task: Task,
  { base, commit, files }: TaskChange,
  { reasons = [], failure }: Pick<RequestOf<'review'>['payload'], 'reasons' | 'failure'>,
  { by, signal }: Completion,
): Promise<boolean> {
  const { review, note = '' } = progressOf(task);
  const isWanted = (review ?? run.config.options.review) && files.length > 0;
  if (!isWanted && reasons.length === 0) return false;

  // After a crash, or a wait for the check, the same commit keeps its review.
  const earlier = (await run.requests.registry.list()).findLast(
    (one) =>
      one.type === 'review' &&
      one.taskId === task.id &&
      one.payload.commit === commit &&
      reasons.every((reason) => one.payload.reasons?.includes(reason)) &&
      one.status !== 'rejected',
  );
  await run.board.setStage(task.id, 'review');
  const request =
    earlier ??
    (await run.requests.registry.create({
      type: 'review',
      sender: by,
      target: USER,
      taskId: task.id,
      payload: {
        subject: task.subject,
        note,
        base,
        commit,
        failure,
        ...(reasons.length > 0 && { reasons }),
      },
    }));
  const { status, answer } = await run.requests.wait(request, signal, 'Review needs you');
  if (status === 'approved') return true;
  throw new KumikiError(
    'refused',
    paragraphs(
      `The user reviewed #${task.id} and sent it back.`,
      ...reasons,
      failure?.output,
      ...reviewRemarks(answer),
      'Make the changes, then complete it again.',
    ),
  );
}

function reviewRemarks(answer: Answer | undefined): (string | undefined)[] {
  const comments = (answer?.comments ?? []).map(
    ({ path, line, side, text }) =>
      `${path}:${line}${side === 'old' ? ' (before your change)' : ''}: ${text}`,
  );
  return [answer?.feedback, ...comments];
}
