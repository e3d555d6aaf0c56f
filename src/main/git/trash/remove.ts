/**
 * Removal deletes nothing; it renames. Under the repository's lock:
 *
 * 1. Inspect again, and stop unless it is safe or is what the user confirmed.
 * 2. Write the record, and pin every object that only the worktree names.
 * 3. Rename the admin folder. It goes first, or a `git worktree prune` would destroy it.
 * 4. Rename the folder. A crash before this is rolled back, and one after it forward.
 * 5. Delete the branch, unless it has moved or somebody has checked it out.
 */
import { copyFile, mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { KumikiError, messageOf } from '../../../shared/errors';
import type { Inspection } from '../../../shared/git/worktree';
import { hasCode, unlessMissing } from '../../store/errors';
import { inspectOrRefuse, type InspectionPolicy, type Inspected } from '../inspect/inspect';
import { canonical } from '../paths';
import { withIntent } from '../safety/pending';
import { withSoundRepo } from '../safety/recover';
import type { Repository } from '../repository';
import { pin } from './pins';
import { entryPath, newId, placesOf, reflogPath, writeRecord, type TrashRecord } from './record';
import { finishRemoval } from './settle';

export interface RemoveOptions extends InspectionPolicy {
  /** The digest of the inspection that the user confirmed, or true for whatever is there. */
  confirm?: string | true;
  /** Another folder to try for files that are not on the repository's volume. */
  spareTrash?: string;
}

export type Removed =
  { status: 'removed'; id: string; repo: string } | { status: 'confirm'; inspection: Inspection };

const KEPT_DAYS = 30;

export function isConfirmed(inspection: Inspection, confirm: RemoveOptions['confirm']): boolean {
  return inspection.verdict === 'safe' || confirm === true || confirm === inspection.digest;
}

/** Moves a worktree and its branch to the trash. Throws the reason if it is refused. */
export async function removeWorktree(
  repo: Repository,
  place: string,
  options: RemoveOptions = {},
): Promise<Removed> {
  const path = await canonical(place);
  return withSoundRepo(repo, async () => {
    const subject = await inspectOrRefuse(repo, path, options);
    if (!isConfirmed(subject.inspection, options.confirm)) {
      return { status: 'confirm', inspection: subject.inspection };
    }
    const id = await moveToTrash(repo, subject, options.spareTrash);
    return { status: 'removed', id, repo: repo.root };
  });
}

/** Frees the path of a worktree whose folder is gone. Its branch stays. The caller holds the lock. */
export async function trashRemains(repo: Repository, path: string): Promise<void> {
  await moveToTrash(repo, await inspectOrRefuse(repo, path, { keepBranch: () => true }));
}

async function moveToTrash(repo: Repository, subject: Inspected, spare?: string): Promise<string> {
  const record = recordOf(subject, spare);
  const { id, branch } = record;
  await withIntent(repo, { kind: 'remove', id }, async () => {
    await writeRecord(repo, record);
    if (branch) {
      await unlessMissing(copyFile(reflogPath(repo, branch), entryPath(repo, id, 'reflog')));
    }
    await pin(repo, id, subject);
    await rename(subject.admin, entryPath(repo, id, 'admin'));
    if (subject.hasFolder) await moveFolder(subject.path, placesOf(repo, record));
    await finishRemoval(repo, record);
  });
  return id;
}

function recordOf(subject: Inspected, spare?: string): TrashRecord {
  const { path, branch, tip, inspection } = subject;
  const id = newId();
  const removedAt = Date.now();
  const elsewhere = [
    ...(spare ? [join(spare, id)] : []),
    join(dirname(path), `.kumiki-trash-${id}`),
  ];
  return {
    id,
    path,
    branch: inspection.deletes,
    removedAt,
    verdict: inspection.verdict,
    findings: inspection.findings,
    expiresAt: inspection.verdict === 'safe' ? removedAt + KEPT_DAYS * 86_400_000 : undefined,
    adminName: basename(subject.admin),
    checkedOut: branch && tip ? { name: branch, tip } : undefined,
    named: subject.named,
    places: subject.hasFolder ? ['files', ...elsewhere] : [],
  };
}

/** A rename cannot leave its volume, so the last place is beside the folder itself. */
async function moveFolder(path: string, places: string[]): Promise<void> {
  for (const [index, place] of places.entries()) {
    try {
      await mkdir(dirname(place), { recursive: true });
      await rename(path, place);
      return;
    } catch (cause) {
      if (hasCode(cause, 'EXDEV') && index < places.length - 1) continue;
      const message = `${path} cannot be moved, so it stays as it was. ${messageOf(cause)}`;
      throw new KumikiError('refused', message, { cause });
    }
  }
}
