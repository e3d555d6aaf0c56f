/**
 * While Kumiki changes a checkout it holds `index.lock`, as git would, so the user's own commit or
 * switch fails cleanly. It signs the lock: after a crash, its own can be told from a live git's.
 */
import { constants } from 'node:fs';
import { copyFile, cp, link, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../../../shared/errors';
import { hasCode } from '../../../store/errors';
import { removeAbandonedLocks } from '../../safety/abandoned-locks';
import { entryAt, lineIn } from '../../paths';

const SIGNATURE = 'Kumiki is merging. After a crash, run "kumiki worktree list" here to recover.';
const DRAFT = 'index.kumiki';

export async function lockIndex(gitDir: string): Promise<void> {
  const [lock, signed] = [join(gitDir, 'index.lock'), join(gitDir, DRAFT)];
  try {
    // A link appears with its signature in it. Not every file system has links.
    await discardDraft(gitDir);
    await writeFile(signed, `${SIGNATURE}\n`);
    await link(signed, lock).catch(() => copyFile(signed, lock, constants.COPYFILE_EXCL));
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
    throw new KumikiError(
      'busy',
      `git is at work in your checkout, or died there: if none runs, delete ${lock}.`,
    );
  } finally {
    await discardDraft(gitDir);
  }
}

export async function holdsIndexLock(gitDir: string): Promise<boolean> {
  const lock = join(gitDir, 'index.lock');
  return (await entryAt(lock))?.size === SIGNATURE.length + 1 && (await lineIn(lock)) === SIGNATURE;
}

export async function unlockIndex(gitDir: string): Promise<void> {
  await discardDraft(gitDir);
  await rm(join(gitDir, 'index.lock'), { force: true });
}

/** Lets git edit a copy of the locked index, which then takes its place in one step. */
export async function editIndex(
  gitDir: string,
  edit: (env: Record<string, string>) => Promise<void>,
): Promise<void> {
  const [index, draft] = [join(gitDir, 'index'), join(gitDir, DRAFT)];
  await discardDraft(gitDir);
  // git spots an edit made in the second that the index was written by the index's own time.
  await cp(index, draft, { preserveTimestamps: true });
  await edit({ GIT_INDEX_FILE: draft });
  await rename(draft, index);
}

/** The git that was writing the files may have outlived a killed Kumiki. */
export function outwaitDraft(gitDir: string): Promise<void> {
  return removeAbandonedLocks([join(gitDir, `${DRAFT}.lock`)]);
}

export async function discardDraft(gitDir: string): Promise<void> {
  for (const name of [DRAFT, `${DRAFT}.lock`]) await rm(join(gitDir, name), { force: true });
}
