import { KumikiError } from '../../../shared/errors';
import { checkoutsOf } from '../worktree/admin';
import { branchRef, mergeBase, moveRef } from '../refs';
import { gitText } from '../run';
import type { Repository } from '../repository';
import { commitPassed } from './commit';
import type { MergePlan } from './plan';
import { passPreCommit, type HookWorktree } from './pre-commit';

/** Shows `pre-commit` all that the branch brings. What it rewrites becomes a commit on the branch. */
export async function passHook(
  repo: Repository,
  { branch, base, tip }: MergePlan,
  hookWorktree: HookWorktree,
  signal?: AbortSignal,
): Promise<string> {
  const cwd = repo.root;
  const [fork = base, own] = await Promise.all([
    mergeBase(cwd, base, tip),
    gitText(cwd, ['rev-parse', `${tip}^{tree}`]),
  ]);
  const tree = await passPreCommit(repo, { cwd, tree: own, base: fork }, hookWorktree);
  if (tree === own) return tip;

  const [holder] = await checkoutsOf(repo, branch);
  if (holder) {
    throw new KumikiError(
      'refused',
      `Your pre-commit hook changes files of ${branch}, which is checked out in ${holder.path}: switch away from it there.`,
    );
  }
  const message = 'Apply the changes of the pre-commit hook';
  const commit = await commitPassed({ cwd, tree, base: tip, message, signal });
  if (await moveRef(cwd, branchRef(branch), commit, tip, 'kumiki: pre-commit')) return commit;
  throw new KumikiError('refused', `${branch} moved just now, so nothing was pushed.`);
}
