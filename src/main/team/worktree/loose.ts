import { join } from 'node:path';
import { branchPrefix, fileKey } from '../../../shared/names';
import { quitRebase, uncommitted } from '../../git/worktree/checkout';
import { commitAll, mergeHead, readHead, type Head } from '../../git/commit/commit-all';
import { noteUndecided } from '../../git/commit/conflict-notes';
import { findLeftovers, unstage } from '../../git/commit/leftovers';
import { lineIn } from '../../git/paths';
import { branchRef, deleteRef, isAncestor, resolveCommit, setRef } from '../../git/refs';
import { reflogOf } from '../../git/read/history';
import { adminNamedBy } from '../../git/worktree/admin';
import { formerTips } from '../landing/former-tips';
import type { Run } from '../run/run';
import type { WorktreeFiles } from './files';

const refOf = (run: Run, member: string): string =>
  branchRef(`${branchPrefix(run.config.name)}unlanded-${fileKey(member)}`);

/**
 * Commits work that belongs to no task, and keeps it on a branch. Undefined if there is none.
 * `restsAt` is a commit of the team branch: a clean worktree that is still there has no work.
 */
export async function keepLoose(
  run: Run,
  folder: WorktreeFiles,
  tip: string,
  restsAt: string | undefined,
): Promise<string | undefined> {
  const { member, path } = folder;
  await quitRebase(path);
  const [changes, merging] = await Promise.all([uncommitted(path), mergeHead(path)]);
  const isClean = changes.length === 0 && !merging;
  if (isClean && restsAt && (await lineIn(join(await adminNamedBy(path), 'HEAD'))) === restsAt) {
    return undefined;
  }

  const head = await readHead(path);
  const untouched = isClean && head.ref === 'HEAD';
  const commit = untouched ? head.commit : await commitLoose(run, folder, head, merging);
  if (commit === tip || (await isOrWasLanded(run, commit, tip))) return undefined;

  const ref = refOf(run, member);
  const kept = await resolveCommit(path, ref);
  if (kept && !(await isAncestor(path, kept, commit))) {
    // From a worktree that has since been removed: it gets a branch of its own.
    await setRef(path, `${ref}-${kept.slice(0, 7)}`, kept);
  }
  await setRef(path, ref, commit);
  return commit;
}

/** Its leftovers stay as files. */
async function commitLoose(
  { context }: Run,
  { member, path }: WorktreeFiles,
  head: Head,
  merging: string | undefined,
): Promise<string> {
  await noteUndecided(path, head.commit, [head.commit]);
  const leftovers = await findLeftovers(path, merging ? [head.commit, merging] : [head.commit]);
  await unstage(path, leftovers, head.commit);
  return commitAll(path, {
    head,
    ref: 'HEAD',
    message: `Work that ${member} did outside a task`,
    identity: context.identity,
    except: leftovers.map(({ name }) => name),
  });
}

/**
 * Whether the team branch holds `commit`, or was at it until the user reset or rebased that branch.
 * What they dropped is no member's work, and must not come back as such.
 */
export async function isOrWasLanded(run: Run, commit: string, tip: string): Promise<boolean> {
  const { root } = run.context.repo;
  if (await isAncestor(root, commit, tip)) return true;
  // A branch may have no reflog, and the tasks do not know of a commit that was made by hand.
  if (formerTips(run.config.baseCommit, run.board.all).includes(commit)) return true;
  return (await reflogOf(root, branchRef(run.config.branch))).includes(commit);
}

/** Once a task's branch holds it. */
export async function dropLoose(run: Run, member: string): Promise<void> {
  await deleteRef(run.context.repo.root, refOf(run, member));
}
