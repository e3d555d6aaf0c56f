import { progressOf, type Task } from '../../../../shared/task';
import { changedFiles } from '../../../git/read/diff';
import { buildPinned } from '../../../git/safety/pin';
import { commitEdits } from '../../../git/read/tree';
import { restorationFor } from './definition/as-it-stood';
import { TEST_MARKS, testMarks } from './definition/test-files';
import type { Run } from '../../run/run';
import type { TaskChange } from '../change';
import type { CheckReport, Watcher } from './check';

const MOST_NAMED = 10;

export interface WorkReport extends CheckReport {
  /** It is the check as it stood that failed, and this is what to tell the user. */
  reviewReason?: string;
}

export interface Work extends Watcher {
  taskId: string;
  /** What the task's owner wrote. */
  own: TaskChange;
  /** The user is landing it, which is a review. */
  isReviewed: boolean;
}

/** A task that merges a branch in answers only for what it does to that branch's files. */
export async function ownChange(cwd: string, task: Task, change: TaskChange): Promise<TaskChange> {
  const { mergeIn } = progressOf(task);
  if (!mergeIn) return change;
  const since = await changedFiles(cwd, mergeIn, change.commit);
  const edited = new Set(since.map(({ path }) => path));
  return { ...change, files: change.files.filter(({ path }) => edited.has(path)) };
}

export async function markTests(run: Run, taskId: string, own: TaskChange): Promise<void> {
  await run.board.setMarks(taskId, TEST_MARKS, await testMarks(run.context.repo.root, own));
}

/**
 * Checks `commit`, which is the work on top of `base`. If the work changes what the check runs, or
 * deletes a test, the check as `base` has it must pass on that code too.
 */
export async function checkWork(
  run: Run,
  { taskId, own, isReviewed, ...watcher }: Work,
  { base, commit, command }: { base: string; commit: string; command: string },
): Promise<WorkReport> {
  const cwd = run.context.repo.root;
  const report = await run.check.on(commit, command, watcher);
  if (!report.result.passed) return report;

  const where = { command, folder: run.config.folder ?? '' };
  const { check, tests } = await restorationFor(cwd, where, { base, commit, files: own.files });
  const marks = check.map(({ path }) => ({ kind: 'check-changed' as const, path }));
  await run.board.setMarks(taskId, ['check-changed'], marks);
  if (check.length + tests.length === 0 || isReviewed) return report;

  const deeds = [
    check.length > 0 && `changes what the check runs (${named(check)})`,
    tests.length > 0 && `removes tests (${named(tests.filter((edit) => 'entry' in edit))})`,
  ].filter(Boolean);
  const reviewReason = `This task ${deeds.join(' and ')}, and the check as it stood fails on the new code.`;
  if (await isApproved(run, taskId, own.commit, reviewReason)) return report;

  const asItStood = await buildPinned(
    run.context.repo,
    { holder: run.config.branch, base: commit },
    () => commitEdits(cwd, commit, [...check, ...tests], 'The check as it stood'),
    (built) => built,
  );
  watcher.onOutput?.(`\nThis task ${deeds.join(' and ')}, so the check also runs as it stood.\n`);
  const second = await run.check.on(asItStood, command, watcher);
  return second.result.passed ? report : { ...second, reviewReason };
}

async function isApproved(run: Run, id: string, commit: string, reason: string): Promise<boolean> {
  return (await run.requests.registry.list()).some(
    (one) =>
      one.type === 'review' &&
      one.status === 'approved' &&
      one.taskId === id &&
      one.payload.commit === commit &&
      one.payload.reasons?.includes(reason),
  );
}

function named(files: { path: string }[]): string {
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : '';
  return (
    files
      .slice(0, MOST_NAMED)
      .map(({ path }) => path)
      .join(', ') + more
  );
}
