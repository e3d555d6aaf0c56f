import { shortRef } from '../../../shared/git/commit';
import type { PastMerge } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { warn } from '../../store/errors';
import { lostCommits } from '../inspect/commits';
import { branchRef, holdsCommit, listBranches, moveRef, resolveCommit } from '../refs';
import { git } from '../run';
import type { Repository } from '../repository';
import { withSoundRepo } from '../safety/recover';
import { entryIds, readRecord } from '../trash/record';
import { pastMerges } from './history';
import { moveBranch } from './checkout/move';

/** Undoes the last merge that fits. Later edits to other files stay. */
export function undoMerge(
  repo: Repository,
  { into, after }: { into?: string; after?: string } = {},
): Promise<PastMerge & { restored?: string }> {
  return withSoundRepo(repo, async () => {
    const merge = (await pastMerges(repo)).findLast(
      (past) => past.into === (into ?? past.into) && past.after === (after ?? past.after),
    );
    if (!merge) {
      throw new KumikiError('not_found', 'Kumiki has made no merge here that it can undo.');
    }
    const now = await resolveCommit(repo.root, branchRef(merge.into));
    if (now !== merge.after) throw new KumikiError('refused', await whyNoUndo(repo, merge, now));
    const restored = await bringBackMerged(repo, merge);
    await moveBranch(repo, { kind: 'undo', merge });
    return { ...merge, restored };
  });
}

async function whyNoUndo(
  { root }: Repository,
  { into, after }: PastMerge,
  now: string | undefined,
): Promise<string> {
  if (!now) {
    return `There is no branch ${into} any more: if you renamed it, rename it back to undo.`;
  }
  return (await holdsCommit(root, now, after))
    ? `${into} has moved on since the merge, and an undo would drop that: revert ${shortRef(after)} with git instead.`
    : `${into} no longer holds that merge (${shortRef(after)}), as it was reset or rewritten: "git reflog" shows where it has been.`;
}

/**
 * Before a merge is undone, puts its work on a branch again if nothing else would hold it, as after
 * its team was deleted. The answer is the branch that it made.
 */
async function bringBackMerged(
  repo: Repository,
  { branch, into, before, after, tip }: PastMerge,
): Promise<string | undefined> {
  const { root } = repo;
  const isSquash = (await resolveCommit(root, `${after}^2`)) === undefined;
  // The commits behind a squash may have been collected, and then the squash itself is the work.
  const work = (await resolveCommit(root, isSquash ? (tip ?? after) : `${after}^2`)) ?? after;
  if (work === before || (await lostCommits(repo, [work], branchRef(into))).size === 0) return;

  for (const id of await entryIds(repo)) {
    // Restoring that entry brings the branch back, and needs its name.
    const record = await readRecord(repo, id).catch(warn);
    if (record?.branch === branch && record.named.includes(work)) return;
  }
  const taken = (await listBranches(root)).map(({ name }) => `${name}/`);
  const isFree = !taken.some(
    (name) => name.startsWith(`${branch}/`) || `${branch}/`.startsWith(name),
  );
  const { exitCode } = await git(root, ['check-ref-format', branchRef(branch)], { ok: [1] });
  const name = isFree && exitCode === 0 ? branch : `kumiki-undone-${shortRef(work)}`;
  await moveRef(root, branchRef(name), work, null, 'kumiki: undo a merge');
  return name;
}
