/** A conflict is resolved in a worktree of its own, so the user's checkout never holds a marker. */
import { join } from 'node:path';
import { z } from 'zod';
import type { ByHand } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { exists, readJson, writeJson } from '../../store/files';
import { adminFolders, adminNamedBy } from '../worktree/admin';
import { commitAll, commitTree, identityFor, mergeHead, readHead } from '../commit/commit-all';
import { filesWithNewMarkers, filesWithSeparators } from '../commit/markers';
import { snapshotWithout } from '../commit/snapshot';
import { mergeTree } from '../merge-tree';
import { isAncestor } from '../refs';
import { git, gitFields } from '../run';
import type { Repository } from '../repository';
import { addWorktree } from '../worktree/worktrees';
import type { MergePlan } from './plan';

const MESSAGE = 'Resolved by hand';
const NOTE_FILE = 'kumiki-merge.json';
const noteSchema = z.object({
  branch: z.string(),
  into: z.string(),
  /** The commits of `into` and of `branch` that are being merged there. */
  base: z.string(),
  tip: z.string(),
});
export type Resolution = z.infer<typeof noteSchema> & { path: string };

export async function listResolutions(repo: Repository): Promise<Resolution[]> {
  const found: Resolution[] = [];
  for (const [path, admin] of await adminFolders(repo)) {
    const note = await readJson(join(admin, NOTE_FILE), noteSchema);
    if (note && (await exists(path))) found.push({ ...note, path });
  }
  return found;
}

export async function findResolution(
  repo: Repository,
  { branch, into }: MergePlan,
): Promise<Resolution | undefined> {
  return (await listResolutions(repo)).find((one) => one.branch === branch && one.into === into);
}

/** Makes a worktree at `path` that stands in the middle of the merge. */
export async function startResolution(
  repo: Repository,
  plan: MergePlan,
  path: string,
): Promise<void> {
  if (plan.conflicts.length === 0) {
    const { branch, into } = plan;
    throw new KumikiError('invalid', `${branch} merges into ${into} without a conflict: merge it.`);
  }
  await addWorktree(repo, path, plan.ours);
  await openMerge(path, plan.tip, plan);
}

/** Keeps what is resolved, and opens its conflicts with what the user's branch has gained since. */
export async function catchUp(path: string, plan: MergePlan): Promise<void> {
  await commitResolution(path);
  await openMerge(path, plan.base, plan);
}

export async function commitResolution(path: string): Promise<void> {
  const head = await readHead(path);
  await commitAll(path, { head, ref: 'HEAD', message: MESSAGE });
}

async function openMerge(path: string, other: string, plan: MergePlan): Promise<void> {
  const flags = ['--no-ff', '--no-commit', '--no-squash', '--no-verify-signatures'];
  await git(path, ['merge', '--strategy=ort', ...flags, other], {
    ok: [1],
    env: await identityFor(path),
  });
  await writeJson(join(await adminNamedBy(path), NOTE_FILE), noteSchema.parse(plan));
}

export interface ResolutionProgress extends ByHand {
  path: string;
  /** The merge with the resolution in it, as it is now. Its conflicts are those that are left. */
  plan: MergePlan;
  /** Why it can never be finished. */
  obstacle?: string;
}

/** How far the user is with it. Looking changes nothing. */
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
    message: MESSAGE,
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
