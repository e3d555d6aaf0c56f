import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LOCKFILES } from '../../project/manifests/manifest';
import { entryAt, filterAsync } from '../../git/paths';
import { indexEntries } from '../../git/read/tree';
import { isSample } from '../landing/check/definition/test-files';

/** The index's records of a worktree's lockfiles. */
export function lockfilesIn(worktree: string): Promise<string[]> {
  return indexEntries(
    worktree,
    LOCKFILES.map((file) => `:(glob)**/${file}`),
  );
}

/** Those with conflict markers. A package manager would fail on one, or resolve it by a guess. */
export function conflictedAmong(worktree: string, lockfiles: string[]): Promise<string[]> {
  const paths = new Set(lockfiles.map((record) => record.slice(record.indexOf('\t') + 1)));
  return filterAsync([...paths], async (path) => {
    const file = join(worktree, path);
    if (isSample(path) || !(await entryAt(file))?.isFile()) return false;
    return /^(<{7,}|>{7,})( |\r?$)/m.test(await readFile(file, 'latin1'));
  });
}

/** For a worktree in which nobody will resolve a conflict. */
export async function whySetupCannotRun(worktree: string): Promise<string | undefined> {
  const conflicted = await conflictedAmong(worktree, await lockfilesIn(worktree));
  if (conflicted.length === 0) return undefined;
  return `It did not run, as conflict markers are left in ${conflicted.join(', ')}.`;
}
