/** How far the user is with a conflict that they resolve by hand. Looking changes none of it. */
import type { ByHand } from '../../../shared/contract/git/merge';
import { commitTree, KUMIKI_IDENTITY, mergeHead, readHead } from '../commit/commit-all';
import { filesWithNewMarkers, filesWithSeparators } from '../commit/markers';
import { mergeTree } from '../merge-tree';
import { isAncestor } from '../refs';
import { snapshotWithout } from '../commit/snapshot';
import type { Repository } from '../repository';
import type { Resolution } from './by-hand';
import type { MergePlan } from './plan';
import { gitFields } from '../run';

export interface ResolutionProgress extends ByHand {
  path: string;
  /** The merge with the resolution in it, as it is now. Its conflicts are those that are left. */
  plan: MergePlan;
  /** Why it can never be finished. */
  obstacle?: string;
}

export async function readProgress(
  repo: Repository,
  plan: MergePlan,
  resolution: Resolution,
): Promise<ResolutionProgress> {
  const { path, tip } = resolution;
  const state = { path, outdated: tip !== plan.tip };
  const [{ commit: head }, merging] = await Promise.all([readHead(path), mergeHead(path)]);
  const cause = await whyVoid(plan, resolution, merging);
  if (cause) {
    const obstacle = `${cause}: remove the scratch worktree, and start again.`;
    return { ...state, stage: 'void', plan, obstacle };
  }

  const resolved = await commitTree(path, {
    tree: `${await snapshotWithout(path, [])}^{tree}`,
    parents: merging ? [head, merging] : [head],
    message: 'Resolved by hand',
    identity: KUMIKI_IDENTITY,
  });
  const [marked, separated, undecided, merged] = await Promise.all([
    withMarkers(resolution, resolved),
    mergeTree(path, merging ? head : plan.ours, merging ?? tip).then((opened) =>
      filesWithSeparators(path, opened, resolved),
    ),
    undecidedIn(path, head, merging),
    mergeTree(repo.root, plan.base, resolved),
  ]);
  const result = { ...plan, ...merged, tip, empty: false };
  const conflicts = [...new Set([...marked, ...separated, ...undecided])];
  if (conflicts.length > 0) return { ...state, stage: 'open', plan: { ...result, conflicts } };
  return { ...state, stage: merged.conflicts.length > 0 ? 'overtaken' : 'resolved', plan: result };
}

async function whyVoid(
  plan: MergePlan,
  { path, base, tip }: Resolution,
  merging?: string,
): Promise<string | undefined> {
  if (merging !== tip && !(await isAncestor(path, tip, 'HEAD'))) return 'The merge was aborted';
  // The resolution holds the old commits' changes, and would bring back what the user dropped.
  if (!(await isAncestor(path, base, plan.base))) {
    return `${plan.into} was reset or rewritten since you began`;
  }
  return undefined;
}

/** Markers that either side had before the merge are that side's text. */
async function withMarkers({ path, base, tip }: Resolution, resolved: string): Promise<string[]> {
  const [sinceBase, sinceTip] = await Promise.all([
    filesWithNewMarkers(path, base, resolved),
    filesWithNewMarkers(path, tip, resolved),
  ]);
  return sinceBase.filter((name) => sinceTip.includes(name));
}

/** Saving a file without its markers resolves it. A conflict that has none needs `git add` or `git rm`. */
async function undecidedIn(path: string, head: string, merging?: string): Promise<string[]> {
  const unmerged = await gitFields(path, ['diff-files', '-z', '--name-only', '--diff-filter=U']);
  if (!merging || unmerged.length === 0) return unmerged;
  const { tree } = await mergeTree(path, head, merging);
  const hadMarkers = await filesWithNewMarkers(path, head, tree);
  return unmerged.filter((name) => !hadMarkers.includes(name));
}
