import { KumikiError } from '../../../shared/errors';
import { withIntent } from '../safety/pending';
import { withSoundRepo } from '../safety/recover';
import type { Repository } from '../repository';
import { detachIfBranchLeft, finishRestore, obstacleTo } from './put-back';
import { filesOf, readRecord } from './record';

export interface Restored {
  path: string;
  branch?: string;
  /** What could not come back as it was. */
  notes: string[];
}

/** Runs a removal backwards. It overwrites nothing that has taken the worktree's place. */
export function restoreWorktree(repo: Repository, id: string): Promise<Restored> {
  return withSoundRepo(repo, async () => {
    const record = await readRecord(repo, id);
    if (!record) {
      throw new KumikiError(
        'not_found',
        `The trash of ${repo.root} has no entry ${id}: look at what it holds (kumiki worktree trash).`,
      );
    }
    const obstacle = await obstacleTo(repo, record);
    if (obstacle) throw new KumikiError('taken', obstacle);

    const notes: string[] = [];
    const branch = record.checkedOut?.name;
    if (record.places.length > 0 && !(await filesOf(repo, record))) {
      notes.push(
        `Only its commits and its index came back: its files are no longer in ${record.places.at(-1) ?? ''}.`,
      );
    }
    const detached = await detachIfBranchLeft(repo, record);
    if (detached) {
      notes.push(`${branch ?? ''} has moved or is in use, so HEAD is detached where it was.`);
    }
    await withIntent(repo, { kind: 'restore', id }, () => finishRestore(repo, record));
    return { path: record.path, branch: detached ? undefined : branch, notes };
  });
}
