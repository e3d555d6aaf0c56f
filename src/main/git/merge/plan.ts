import { KumikiError } from '../../../shared/errors';
import { isTeamsBranch } from '../../../shared/names';
import { findMergedPart, withMergedPart } from '../inspect/merged';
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
import { startingChanges } from './checkout/carried';
import { pastMerges } from './history';

export interface MergeRequest {
  /** A branch, or any other name of a commit. */
  branch: string;
  /** A local branch. By default, the checkout's. */
  into?: string;
  /** Where `branch` was, if it may have been removed. */
  at?: string;
}

/** A merge, worked out without touching anything. */
export interface MergePlan extends MergedTree {
  branch: string;
  into: string;
  /** Where `branch` and `into` are. */
  tip: string;
  base: string;
  /** The newest commit of `branch` whose work `into` holds. */
  fork: string;
  /** What `tip` is merged with: `base`, or after a squash or a rebase its files on top of `fork`. */
  ours: string;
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
  const [base, tip] = await Promise.all([
    exactBranch(root, into),
    request.at ?? resolveNamed(root, branch),
  ]);
  if (!base || !tip) {
    const missing = base ? branch : into;
    throw new KumikiError('not_found', `There is no branch ${missing}: "git branch" lists them.`);
  }
  if (branch === into) {
    throw new KumikiError('invalid', `${into} cannot be merged into itself: name another branch.`);
  }
  // A team's branch lives on after a squash, and must not conflict with its own work.
  const fork = isTeamsBranch(branch)
    ? (await findMergedPart(repo, { tip, into: base }, await pastMerges(repo)))?.upTo
    : await mergeBase(root, base, tip);
  if (!fork) throw new KumikiError('refused', `${branch} and ${into} share no history.`);
  const ours = await withMergedPart(root, base, fork);

  const [merged, baseTree, snapshot] = await Promise.all([
    mergeTree(root, ours, tip),
    gitText(root, ['rev-parse', `${base}^{tree}`]),
    startingChanges(root, ours, tip),
  ]);
  const empty = merged.tree === baseTree && merged.conflicts.length === 0;
  const contained = fork === tip;
  return { ...merged, branch, into, tip, base, fork, ours, contained, empty, snapshot };
}

/** A branch can be an alias of another, as `master` of `main`. Moving it moves the other. */
async function realName(cwd: string, name: string): Promise<string> {
  const args = ['symbolic-ref', '--quiet', branchRef(name)];
  return branchName(await gitText(cwd, args, { ok: [1, 128] })) ?? name;
}
