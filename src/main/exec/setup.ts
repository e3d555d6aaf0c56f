import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, filterAsync, lineIn } from '../git/paths';
import { indexEntries } from '../git/read/tree';
import { adminNamedBy } from '../git/worktree/admin';
import { sha256 } from '../lib/digest';
import { isSample, LOCKFILES, MANIFESTS } from '../project/manifests/manifest';

/** In the admin folder, so that it goes with the worktree. */
const STAMP = 'kumiki-setup';

/** Without a lockfile, only a manifest says that a package was added. */
const PACKAGE_LISTS = [...LOCKFILES, ...MANIFESTS, 'requirements*.txt'].filter(
  (name) => name !== 'Makefile',
);

/** The index's records of a worktree's lockfiles and manifests. */
function lockfilesIn(worktree: string): Promise<string[]> {
  return indexEntries(
    worktree,
    PACKAGE_LISTS.map((file) => `:(glob)**/${file}`),
  );
}

/** Those with conflict markers. A package manager would fail on one, or resolve it by a guess. */
export async function conflictedLockfiles(worktree: string, known?: string[]): Promise<string[]> {
  const records = known ?? (await lockfilesIn(worktree));
  const paths = new Set(records.map((record) => record.slice(record.indexOf('\t') + 1)));
  return filterAsync([...paths], async (path) => {
    const file = join(worktree, path);
    if (isSample(path) || !(await entryAt(file))?.isFile()) return false;
    return /^(<{7,}|>{7,})( |\r?$)/m.test(await readFile(file, 'latin1'));
  });
}

/** What setup last ran for in a worktree: its command, the lockfiles and manifests, and what `also` adds. */
export interface SetupStamp {
  lockfiles: string[];
  isBlank: boolean;
  says: (...also: unknown[]) => boolean;
  write: (...also: unknown[]) => Promise<void>;
}

export async function readSetupStamp(worktree: string, command?: string): Promise<SetupStamp> {
  const lockfiles = await lockfilesIn(worktree);
  const file = join(await adminNamedBy(worktree), STAMP);
  const stored = await lineIn(file);
  const digest = (also: unknown[]): string => sha256(JSON.stringify([command, lockfiles, ...also]));
  return {
    lockfiles,
    isBlank: stored === undefined,
    says: (...also) => stored === digest(also),
    write: (...also) => writeFile(file, digest(also)),
  };
}
