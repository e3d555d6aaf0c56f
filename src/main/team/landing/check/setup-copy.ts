import { mkdir, mkdtemp, readlink, rename, rm } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import { entryAt } from '../../../git/paths';
import { mapLimited } from '../../../lib/concurrency';
import { holdsPath } from '../../../lib/paths';

/** Links and times stay as they are. Each file is a clone where the disk can, and never a hard link. */
const COPY_FLAGS = process.platform === 'darwin' ? ['-Rpc'] : ['-a', '--reflink=auto'];

/** Whether any of a worktree's `entries` would be wrong in another place. */
export async function holdsOwnPath(worktree: string, entries: string[]): Promise<boolean> {
  if (entries.length === 0) return false;
  const paths = entries.map((entry) => join(worktree, entry));
  // The end of the path is the same whichever links lead to it.
  const ownName = join(basename(dirname(worktree)), basename(worktree));
  const [search, found] = await Promise.all([
    execa('grep', ['-rqF', '--', ownName, ...paths], { reject: false, env: { LC_ALL: 'C' } }),
    execa('find', [...paths, '-type', 'l', '-print0']),
  ]);
  const leaves = await mapLimited(found.stdout.split('\0').slice(0, -1), async (link) => {
    const target = await readlink(link);
    return isAbsolute(target) || !holdsPath(worktree, join(dirname(link), target));
  });
  return search.exitCode !== 1 || leaves.includes(true);
}

/**
 * Copies by way of a folder in `via`, so that a crash leaves no entry half there for a package
 * manager to take as installed. False, with nothing done, if one of them is there already.
 */
export async function copyEntries(
  entries: string[],
  { from, via, to }: { from: string; via: string; to: string },
  signal: AbortSignal,
): Promise<boolean> {
  if ((await mapLimited(entries, (entry) => entryAt(join(to, entry)))).some(Boolean)) return false;
  await mkdir(via, { recursive: true });
  const staging = await mkdtemp(join(via, 'copy-'));
  try {
    await mapLimited([...entries.entries()], ([at, entry]) =>
      execa('cp', [...COPY_FLAGS, join(from, entry), join(staging, String(at))], {
        cancelSignal: signal,
      }),
    );
    for (const [at, entry] of entries.entries()) {
      await rename(join(staging, String(at)), join(to, entry));
    }
    return true;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
