import { shortRef } from '../../../shared/git/commit';
import type { PastMerge } from '../../../shared/contract/git/merge';
import { warn } from '../../store/errors';
import { lostCommits } from '../inspect/commits';
import { branchRef, listBranches, moveRef, resolveCommit } from '../refs';
import { git } from '../run';
import type { Repository } from '../repository';
import { entryIds, readRecord } from '../trash/record';

/**
 * Before a merge is undone, puts its work on a branch again if nothing else would hold it, as after
 * its team was deleted. The answer is the branch that it made.
 */
export async function bringBackMerged(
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
