import { progressOf } from '../../../shared/task';
import { commitTree } from '../../git/commit-all';
import { includedInHistory } from '../../git/furnish';
import { branchRef, mergeBase, moveRef } from '../../git/refs';
import type { Run } from '../run';

interface Saved {
  taskId: string;
  /** The task's branch, and the commit that it is at. */
  ref: string;
  commit: string;
  message: string;
}

/**
 * Kumiki's own commits leave out the files that `.worktreeinclude` copies, which are often secrets,
 * but a teammate can force one into a commit of its own. The task's commits then become one, so that
 * the file is in no history that lands. The answer is the branch's commit.
 */
export async function dropIncluded(run: Run, path: string, saved: Saved): Promise<string> {
  const { taskId, ref, commit, message } = saved;
  const teamBranch = branchRef(run.config.branch);
  const task = run.board.tasks.get(taskId);
  const mergeIn = task && progressOf(task).mergeIn;
  const merged = mergeIn ? [mergeIn] : [];
  const files = await includedInHistory(path, commit, [teamBranch, ...merged]);
  if (files.length === 0) return commit;

  const fork = await mergeBase(path, teamBranch, commit);
  const squashed = await commitTree(path, {
    tree: `${commit}^{tree}`,
    parents: fork ? [fork, ...merged] : merged,
    message,
    identity: run.context.identity,
  });
  await moveRef(path, ref, squashed, commit, 'kumiki: leave out included files');
  const text = `#${taskId} had committed ${files.join(', ')}, which .worktreeinclude names. Its commits were joined into one without that.`;
  run.notice({ level: 'warning', text });
  return squashed;
}
