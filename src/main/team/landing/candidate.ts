import { commitTree, type Identity } from '../../git/commit/commit-all';
import { diffSummary, type DiffStat } from '../../git/read/diff';
import { withParent } from '../../git/read/history';
import { filesWithNewMarkers } from '../../git/commit/markers';
import { mergeTree } from '../../git/merge-tree';
import { undeclaredLinks } from '../../git/commit/nested';
import { mergeBase } from '../../git/refs';
import { droppedStart } from './former-tips';

export interface Work {
  commit: string;
  /** For the merge commit, if one is needed. */
  message: string;
  /** Its history is the point, so it lands even if it changes no file. */
  isMerge: boolean;
  /** Where the team branch has been. What the user has since taken off it does not come back. */
  formerTips: string[];
}

export type Candidate =
  | { kind: 'commit'; commit: string; stat: DiffStat }
  | { kind: 'unchanged' }
  | { kind: 'conflict' | 'markers' | 'nested'; files: string[] };

/** What the team branch would become if `work` landed on `base`. It touches no checkout. */
export async function buildCandidate(
  cwd: string,
  base: string,
  work: Work,
  identity: Identity,
): Promise<Candidate> {
  const [fork, dropped] = await Promise.all([
    mergeBase(cwd, base, work.commit),
    work.isMerge ? undefined : droppedStart(cwd, work.commit, base, work.formerTips),
  ]);
  if (fork === work.commit) return { kind: 'unchanged' };
  const isAhead = fork === base && !dropped;
  const { tree, conflicts } = isAhead
    ? { tree: work.commit, conflicts: [] }
    : await mergeTree(cwd, dropped ? await withParent(cwd, base, dropped) : base, work.commit);
  if (conflicts.length > 0) return { kind: 'conflict', files: conflicts };

  const { message } = work;
  const parents = dropped ? [base] : [base, work.commit];
  const [{ stat, newLinks }, marked, commit] = await Promise.all([
    diffSummary(cwd, base, tree),
    filesWithNewMarkers(cwd, base, tree),
    isAhead ? work.commit : commitTree(cwd, { tree, parents, message, identity }),
  ]);
  if (stat.files === 0 && !work.isMerge) return { kind: 'unchanged' };
  if (marked.length > 0) return { kind: 'markers', files: marked };
  const nested = await undeclaredLinks(cwd, tree, newLinks);
  return nested.length > 0 ? { kind: 'nested', files: nested } : { kind: 'commit', commit, stat };
}
