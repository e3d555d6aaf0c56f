import type { Progress } from '../../../shared/task';
import { commitAll, commitTree, mergeHead, type Identity } from '../../git/commit/commit-all';
import { noteUndecided } from '../../git/commit/conflict-notes';
import { includedInHistory } from '../../git/worktree/fill';
import type { Leftover } from '../../git/commit/leftover-kinds';
import { findLeftovers, leftoversInCommits, unstage } from '../../git/commit/leftovers';
import type { Survey } from '../../git/commit/survey';
import { filesWithSeparators } from '../../git/commit/markers';
import { mergeTree } from '../../git/merge-tree';
import { shown } from '../../git/names';
import { mergeBase, moveRef } from '../../git/refs';
import { droppedStart } from './former-tips';

interface Work {
  /** Its HEAD is on the task's branch. */
  survey: Survey;
  message: string;
  /** Where the team branch is, and where it has been. */
  tip: string;
  formerTips: string[];
  progress: Pick<Progress, 'mergeIn' | 'leftovers'>;
  identity: Identity;
}

export interface SavedWork {
  commit: string;
  /** The newest commit that it holds of the team branch, as that is or was. */
  start: string;
  /** Set if it was made just now, on top of a commit of the team branch. */
  made?: { parent: string; message: string };
  /** They are still in the worktree, and in no commit. */
  leftovers: Leftover[];
  /** The leftovers that it holds, because the task's owner meant them. */
  meant: string[];
  /** What a teammate had committed itself, and is no longer in the branch's history. */
  purged: string[];
  /** Files of a conflict that this commit concludes, in which a line between the sides is left. */
  separated?: string[];
}

/**
 * The one way in which a task's files reach its branch. A conflict that nobody decided is committed
 * as markers, which cannot land. Leftovers and the copies that `.worktreeinclude` made stay out; if a
 * teammate has committed one itself, the task's commits become one, so that no history holds it.
 */
export async function commitWork(path: string, work: Work): Promise<SavedWork> {
  const { survey, message, tip, progress, identity } = work;
  const { head } = survey;
  const merging = await mergeHead(path);
  const start = await startOf(path, merging ?? head.commit, work);
  const merged = progress.mergeIn ? [progress.mergeIn] : [];
  const known = [start, tip, ...merged];
  // Nothing has been committed or merged, so the survey has seen all of the work.
  const isPlain = head.commit === start && !merging && !survey.hasConflicts;
  if (!isPlain) await noteUndecided(path, head.commit, known);

  const isMeant = ({ name, kind }: Leftover): boolean =>
    kind !== 'repository' &&
    (progress.leftovers ?? []).some((one) => one.meant && one.path === shown(name));
  const found = await findLeftovers(path, known, isPlain ? survey.written : undefined);
  const leftovers = found.filter((one) => !isMeant(one));
  const meant = found.filter(isMeant).map(({ name }) => shown(name));
  await unstage(path, leftovers, start);
  const except = leftovers.map(({ name }) => name);
  const links = isPlain && except.length === 0 ? survey.links : undefined;
  const commit = await commitAll(path, { head, ref: head.ref, message, identity, except, links });

  // The history holds only what was judged just now.
  if (!merging && known.includes(head.commit)) {
    const made = commit === head.commit ? undefined : { parent: head.commit, message };
    return { commit, start, made, leftovers, meant, purged: [] };
  }
  const [included, committed] = await Promise.all([
    includedInHistory(path, commit, known),
    leftoversInCommits(path, commit, known),
  ]);
  const unmeant = committed.map(({ name }) => shown(name)).filter((name) => !meant.includes(name));
  const purged = [...included, ...unmeant];
  const separated = merging
    ? await filesWithSeparators(path, await mergeTree(path, head.commit, merging), commit)
    : undefined;
  const saved = { commit, start, leftovers, meant, purged, separated };
  if (purged.length === 0) return saved;

  const parents = [await startOf(path, commit, work), ...merged];
  const joined = await commitTree(path, { tree: `${commit}^{tree}`, parents, message, identity });
  await moveRef(path, head.ref, joined, commit, 'kumiki: leave out files');
  return { ...saved, commit: joined };
}

/** The newest commit of the team branch that `commit` holds. */
async function startOf(
  path: string,
  commit: string,
  { tip, formerTips, progress }: Work,
): Promise<string> {
  if (commit === tip) return tip;
  const [dropped, fork] = await Promise.all([
    droppedStart(path, commit, tip, formerTips, progress.mergeIn),
    mergeBase(path, tip, commit),
  ]);
  return dropped ?? fork ?? tip;
}
