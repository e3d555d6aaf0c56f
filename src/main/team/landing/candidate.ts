import { commitTree, type Identity } from '../../git/commit/commit-all';
import { changedFiles, totalsOf, type DiffTotals } from '../../git/read/diff';
import { withParent } from '../../git/read/history';
import { filesWithNewMarkers } from '../../git/commit/markers';
import { mergeTree } from '../../git/merge-tree';
import { undeclaredLinks } from '../../git/worktree/submodules';
import { isAncestor, mergeBase } from '../../git/refs';
import type { TaskChange } from './change';
import { droppedStart } from '../worktree/former-tips';

export interface Work {
  change: TaskChange;
  message: string;
  /** A commit whose history is the point: it lands as a merge, even if that changes no file. */
  mergeIn?: string;
  /** Where the team branch has been. What the user has since taken off it does not come back. */
  formerTips: () => string[];
}

export type Candidate =
  | { kind: 'commit'; commit: string; stat: DiffTotals }
  | { kind: 'unchanged' }
  | { kind: 'conflict' | 'markers' | 'nested'; files: string[] };

/** The one commit that the team branch would get if `work` landed on `base`. It touches no checkout. */
export async function buildCandidate(
  cwd: string,
  base: string,
  work: Work,
  identity: Identity,
): Promise<Candidate> {
  const { change, message, mergeIn } = work;
  if (change.commit === base) return { kind: 'unchanged' };
  const isOnBase = change.message !== undefined && change.base === base;
  const [fork, dropped] = isOnBase
    ? [base]
    : await Promise.all([
        mergeBase(cwd, base, change.commit),
        droppedStart(cwd, change.commit, base, work.formerTips(), mergeIn),
      ]);
  if (fork === change.commit) return { kind: 'unchanged' };
  const isAhead = fork === base && !dropped;
  const { tree, conflicts } = isAhead
    ? { tree: `${change.commit}^{tree}`, conflicts: [] }
    : await mergeTree(cwd, dropped ? await withParent(cwd, base, dropped) : base, change.commit);
  if (conflicts.length > 0) return { kind: 'conflict', files: conflicts };

  const files =
    isAhead && change.base === base ? change.files : await changedFiles(cwd, base, tree);
  if (files.length === 0 && !mergeIn) return { kind: 'unchanged' };
  const written = files.filter((file) => file.change !== 'deleted').map(({ path }) => path);
  const newLinks = files.filter(({ newLink }) => newLink).map(({ path }) => path);
  // Its owner may have undone the merge, and the commit must not claim what it lacks.
  const merged = mergeIn && (await isAncestor(cwd, mergeIn, change.commit)) ? [mergeIn] : [];
  const parents = [base, ...merged];
  const isReady = mergeIn
    ? isAhead && change.commit === mergeIn
    : isOnBase && change.message === message;
  // From any other start, the commit brings more than the files that were looked at.
  const isUnmarked = change.isUnmarked && (dropped ?? fork) === change.base;
  const [marked, nested, commit] = await Promise.all([
    isUnmarked ? [] : filesWithNewMarkers(cwd, base, tree, written),
    undeclaredLinks(cwd, tree, newLinks),
    isReady ? change.commit : commitTree(cwd, { tree, parents, message, identity }),
  ]);
  if (marked.length > 0) return { kind: 'markers', files: marked };
  if (nested.length > 0) return { kind: 'nested', files: nested };
  return { kind: 'commit', commit, stat: totalsOf(files) };
}
