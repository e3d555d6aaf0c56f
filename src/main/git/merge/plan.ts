import { KumikiError } from '../../../shared/errors';
import { mergeTree, type MergedTree } from '../merge-tree';
import {
  branchName,
  branchRef,
  currentBranch,
  exactBranch,
  mergeBase,
  resolveNamed,
} from '../refs';
import { gitText } from '../run';
import type { Repository } from '../repository';
import { startingChanges } from './carried';

export interface MergeRequest {
  /** A branch, or any other name of a commit. */
  branch: string;
  /** A local branch. By default, the checkout's. */
  into?: string;
}

/** A merge, worked out without touching anything. */
export interface MergePlan extends MergedTree {
  branch: string;
  into: string;
  /** Where `branch` and `into` are. */
  tip: string;
  base: string;
  /** `into` holds `branch`. */
  contained: boolean;
  /** The merge would change no file, as after a squash. */
  empty: boolean;
  /** The user's uncommitted changes, as the branch started from them. */
  snapshot?: string;
}

export async function planMerge(repo: Repository, request: MergeRequest): Promise<MergePlan> {
  const { root } = repo;
  const { branch } = request;
  const into = await (request.into ? realName(root, request.into) : currentBranch(root));
  if (!into) {
    throw new KumikiError('invalid', `${root} is on no branch: name the branch to merge into.`);
  }
  const [base, tip] = await Promise.all([exactBranch(root, into), resolveNamed(root, branch)]);
  if (!base || !tip) {
    const missing = base ? branch : into;
    throw new KumikiError('not_found', `There is no branch ${missing}: "git branch" lists them.`);
  }
  if (branch === into) {
    throw new KumikiError('invalid', `${into} cannot be merged into itself: name another branch.`);
  }
  const fork = await mergeBase(root, base, tip);
  if (!fork) throw new KumikiError('refused', `${branch} and ${into} share no history.`);

  const [merged, baseTree, snapshot] = await Promise.all([
    mergeTree(root, base, tip),
    gitText(root, ['rev-parse', `${base}^{tree}`]),
    startingChanges(root, base, tip),
  ]);
  const empty = merged.tree === baseTree && merged.conflicts.length === 0;
  return { ...merged, branch, into, tip, base, contained: fork === tip, empty, snapshot };
}

/** A branch can be an alias of another, as `master` of `main`. Moving it moves the other. */
async function realName(cwd: string, name: string): Promise<string> {
  const args = ['symbolic-ref', '--quiet', branchRef(name)];
  return branchName(await gitText(cwd, args, { ok: [1, 128] })) ?? name;
}
