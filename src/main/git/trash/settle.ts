/** Takes a removal or a restore that was cut off to the old state or to the new one. */
import { join } from 'node:path';
import { exists } from '../../store/files';
import { checkoutsOf } from '../worktree/admin';
import { clearRefLocks } from '../safety/pending';
import { branchRef, branchTip } from '../refs';
import { reftableLock } from '../reftable';
import { git } from '../run';
import type { Repository } from '../repository';
import { pinLocks } from './pins';
import { dropEntry, finishRestore, obstacleTo } from './put-back';
import { entryPath, filesOf, readRecord, type TrashRecord } from './record';

export async function settleEntry(
  repo: Repository,
  { kind, id }: { kind: 'remove' | 'restore'; id: string },
  since: number,
): Promise<void> {
  const record = await readRecord(repo, id);
  const names = ['packed-refs.lock', 'packed-refs.new'];
  if (record?.branch) names.push(`${branchRef(record.branch)}.lock`);
  const locks = [...names.map((name) => join(repo.commonDir, name)), reftableLock(repo.commonDir)];
  await clearRefLocks([...locks, ...(await pinLocks(repo, id))], since);

  // The admin folder is the first to come and the last to go.
  if (!record || !(await exists(entryPath(repo, id, 'admin')))) return dropEntry(repo, id);
  const folderIsHome = record.places.length > 0 && !(await filesOf(repo, record));
  if (kind === 'remove' && !folderIsHome) return finishRemoval(repo, record);
  if (kind === 'restore' && !folderIsHome && (await obstacleTo(repo, record))) return;
  await finishRestore(repo, record);
}

export async function finishRemoval(repo: Repository, record: TrashRecord): Promise<void> {
  const { branch, checkedOut } = record;
  if (!branch || !checkedOut) return;
  const [now, checkouts] = await Promise.all([branchTip(repo, branch), checkoutsOf(repo, branch)]);
  if (now !== checkedOut.tip || checkouts.length > 0) return;
  await git(repo.root, ['update-ref', '--no-deref', '-d', branchRef(branch), checkedOut.tip]);
}
