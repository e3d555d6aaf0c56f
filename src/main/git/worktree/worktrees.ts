import { mkdir, rm, rmdir, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KumikiError } from '../../../shared/errors';
import { unlessMissing } from '../../store/errors';
import { exists, namesIn } from '../../store/files';
import { adminFolders, adminNamedBy } from './admin';
import { linkKeys } from './git-crypt';
import { withRepoLock } from '../safety/lock';
import { noteCheckout } from '../settings/drivers';
import { canonical, lineIn, locksIn } from '../paths';
import { reftableLock } from '../reftable';
import { git } from '../run';
import type { Repository } from '../repository';
import { trashRemains } from '../trash/remove';

/** The lock on a worktree until its files are all there. Nobody has worked in one that has it. */
const BEING_MADE = 'Kumiki is making it';
/** git would copy the checkout's sparse patterns, and a check would then miss files that land. */
const WHOLE = ['-c', 'core.sparseCheckout=false'];
/** git compares times in whole seconds. */
const INDEX_SETTLES_MS = 1050;

/**
 * Makes a worktree with HEAD detached at `commit`, also where one is half made or has lost its
 * folder. A sound one keeps its files and its HEAD, and the answer is then false.
 */
export async function addWorktree(
  repo: Repository,
  place: string,
  commit: string,
): Promise<boolean> {
  await mkdir(dirname(place), { recursive: true });
  const path = await canonical(place);
  const made = await withRepoLock(repo.commonDir, async () => {
    if (!(await clearPlace(repo, path))) return false;
    const flags = ['--quiet', '--detach', '--no-checkout', '--lock', `--reason=${BEING_MADE}`];
    await git(repo.root, [...WHOLE, 'worktree', 'add', ...flags, '--', path, commit]);
    return true;
  });
  const admin = await adminNamedBy(path);
  await noteCheckout(admin, repo.root);
  if (!made) return false;
  await linkKeys(repo.commonDir, admin);
  // Writing the files is the slow part, and touches nothing shared.
  await git(path, ['-c', 'checkout.workers=0', 'reset', '-q', '--hard', '--no-recurse-submodules']);
  await settleIndex(path, admin);
  await rm(join(admin, 'locked'));
  return true;
}

/**
 * A file that was committed against its attributes, such as with CRLF where they ask for LF, seems
 * edited whenever git reads it. git stops reading it once the index is a second younger than it is.
 */
async function settleIndex(path: string, admin: string): Promise<void> {
  const compare = ['diff-files', '--quiet', '--ignore-submodules=all'];
  if ((await git(path, compare, { ok: [1] })).exitCode === 0) return;
  await sleep(INDEX_SETTLES_MS);
  const now = new Date();
  await utimes(join(admin, 'index'), now, now);
}

/** A kept worktree is locked, so git's own `prune` and `remove` leave it alone too. */
export async function keepWorktree(repo: Repository, place: string, keep: boolean): Promise<void> {
  const path = await canonical(place);
  await withRepoLock(repo.commonDir, async () => {
    const admin = (await adminFolders(repo)).get(path);
    if (!admin) {
      const what =
        path === repo.root ? 'the main checkout, which is never removed' : 'not a worktree';
      throw new KumikiError('not_found', `${path} is ${what}.`);
    }
    if (keep === (await exists(join(admin, 'locked')))) return;
    const change = keep ? ['lock', '--reason=you chose to keep it'] : ['unlock'];
    await git(repo.root, ['worktree', ...change, '--', path]);
  });
}

/** False if a sound worktree is there. */
async function clearPlace(repo: Repository, path: string): Promise<boolean> {
  const admin = (await adminFolders(repo)).get(path);
  if (admin && (await lineIn(join(admin, 'locked'))) === BEING_MADE) {
    await rm(path, { recursive: true, force: true });
    await rm(admin, { recursive: true });
  } else if (admin && (await exists(join(path, '.git')))) {
    return false;
  } else if ((await namesIn(path)).length > 0) {
    throw new KumikiError('taken', `${path} holds files but is not a worktree: move it away.`);
  } else if (admin) {
    await unlessMissing(rmdir(path));
    // With no folder, no git is at work there.
    for (const lock of [...(await locksIn(admin)), reftableLock(admin)]) {
      await rm(lock, { force: true });
    }
    await trashRemains(repo, path);
  }
  return true;
}
