import type { MergeResult } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { changedFiles } from '../read/diff';
import { buildPinned, unpinAll } from '../safety/pin';
import { isWhole } from '../safety/pruned';
import { withSoundRepo } from '../safety/recover';
import type { Repository } from '../repository';
import { commitAsUser, runAfterHooks, type PlannedCommit } from './commit';
import { checkoutToUpdate, moveBranch, requireClearWay } from './checkout/move';
import type { MergePlan } from './plan';
import type { HookWorktree } from './pre-commit';
import { rebasedCommits, type LandedRange } from './rebase';

export interface CommitChoice {
  message: string;
  squash?: boolean;
  /** The branch's own commits go on in a line, with their own messages. */
  rebase?: boolean;
  /** Of the team whose branch it is. Its commits become the user's own. */
  landings?: LandedRange[];
  hookWorktree: HookWorktree;
  /** Before the branch moves, it stops the merge. Afterwards it only ends the hooks. */
  signal?: AbortSignal;
}

/** The branch moves once, so that there is one step to undo. With conflicts nothing changes. */
export async function applyMerge(
  repo: Repository,
  plan: MergePlan,
  choice: CommitChoice,
): Promise<MergeResult> {
  const { squash = false, rebase = false, hookWorktree, signal } = choice;
  if (squash && rebase) throw new KumikiError('invalid', 'Choose either a squash or a rebase.');
  const isMerge = !squash && !rebase;
  const { branch, into, base, conflicts } = plan;
  const result = { conflicts, into, repo: repo.root, upToDate: false, warnings: [] };
  if (conflicts.length > 0) return { ...result, commit: null };
  if (plan.contained || (!isMerge && plan.empty)) {
    return { ...result, commit: base, upToDate: true };
  }

  // Asked now too, so that nobody waits for hooks or types a passphrase in vain.
  const checkout = await checkoutToUpdate(repo, into);
  if (checkout) await requireClearWay(checkout.path, base, plan.tree, plan.snapshot);
  const cwd = checkout?.path ?? repo.root;
  const staged = { cwd, tree: plan.tree, base, merged: isMerge ? plan.tip : undefined, signal };
  const commits = await commitsFor(repo, plan, choice);
  if (commits.length === 0) return { ...result, commit: base, upToDate: true };
  const commit = await commitAsUser(repo, staged, commits, hookWorktree);

  const merge = { branch, into, before: base, after: commit, tip: plan.tip, at: Date.now() };
  const holder = `merge-${commit}`;
  await buildPinned(
    repo,
    { holder, base },
    () => requireWhole(repo, commit, base),
    (id) => id,
  );
  const updated = await withSoundRepo(repo, () =>
    moveBranch(repo, { kind: 'merge', merge }, plan.snapshot),
  ).finally(() => unpinAll(repo, holder));
  const warnings = updated ? await runAfterHooks(updated, squash, signal) : [];
  const rewritten = (await changedFiles(repo.root, plan.tree, commit)).map(({ path }) => path);
  if (rewritten.length > 0) {
    warnings.unshift(
      `Your pre-commit hook changed ${rewritten.join(', ')}. The merge holds those changes, which no check has seen.`,
    );
  }
  return { ...result, commit, warnings };
}

async function commitsFor(
  { root }: Repository,
  plan: MergePlan,
  { rebase, message, landings }: CommitChoice,
): Promise<PlannedCommit[]> {
  if (!rebase) return [{ tree: plan.tree, message }];
  return (await rebasedCommits(root, plan, landings)).map(({ author, ...commit }) => ({
    ...commit,
    author: {
      GIT_AUTHOR_DATE: `@${author.date}`,
      ...(!landings && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email }),
    },
  }));
}

async function requireWhole({ root }: Repository, commit: string, base: string): Promise<string> {
  if (await isWhole(root, commit, base)) return commit;
  throw new KumikiError('refused', '"git gc" pruned the merge while it was made: merge again.');
}
