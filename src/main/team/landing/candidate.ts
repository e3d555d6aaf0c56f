import { commitTree, type Identity } from '../../git/commit/commit-all';
import { changedFiles, totalsOf, type DiffTotals } from '../../git/read/diff';
import { withParent } from '../../git/read/history';
import { filesWithNewMarkers } from '../../git/commit/markers';
import { mergeTree } from '../../git/merge-tree';
import { undeclaredLinks } from '../../git/commit/nested';
import { mergeBase } from '../../git/refs';
import type { TaskChange } from './change';
import { droppedStart } from '../worktree/former-tips';

export interface Work {
  change: TaskChange;
  /** For the merge commit, if one is needed. */
  message: string;
  /** Its history is the point, so it lands even if it changes no file. */
  isMerge: boolean;
  /** Where the team branch has been. What the user has since taken off it does not come back. */
  formerTips: string[];
}

export type Candidate =
  | { kind: 'commit'; commit: string; stat: DiffTotals }
  | { kind: 'unchanged' }
  | { kind: 'conflict' | 'markers' | 'nested'; files: string[] };

/** What the team branch would become if `work` landed on `base`. It touches no checkout. */
export async function buildCandidate(
  cwd: string,
  base: string,
  work: Work,
  identity: Identity,
): Promise<Candidate> {
  const { change, message } = work;
  const [fork, dropped] =
    change.isOneCommit && change.base === base
      ? [base]
      : await Promise.all([
          mergeBase(cwd, base, change.commit),
          work.isMerge ? undefined : droppedStart(cwd, change.commit, base, work.formerTips),
        ]);
  if (fork === change.commit) return { kind: 'unchanged' };
  const isAhead = fork === base && !dropped;
  const { tree, conflicts } = isAhead
    ? { tree: change.commit, conflicts: [] }
    : await mergeTree(cwd, dropped ? await withParent(cwd, base, dropped) : base, change.commit);
  if (conflicts.length > 0) return { kind: 'conflict', files: conflicts };

  const files =
    isAhead && change.base === base ? change.files : await changedFiles(cwd, base, tree);
  if (files.length === 0 && !work.isMerge) return { kind: 'unchanged' };
  const written = files.filter((file) => file.change !== 'deleted').map(({ path }) => path);
  const newLinks = files.filter(({ newLink }) => newLink).map(({ path }) => path);
  const parents = dropped ? [base] : [base, change.commit];
  const [marked, nested, commit] = await Promise.all([
    filesWithNewMarkers(cwd, base, tree, written),
    undeclaredLinks(cwd, tree, newLinks),
    isAhead ? change.commit : commitTree(cwd, { tree, parents, message, identity }),
  ]);
  if (marked.length > 0) return { kind: 'markers', files: marked };
  if (nested.length > 0) return { kind: 'nested', files: nested };
  return { kind: 'commit', commit, stat: totalsOf(files) };
}
