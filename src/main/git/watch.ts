import { join } from 'node:path';
import { coalesced } from '../lib/concurrency';
import { warn } from '../store/errors';
import { thenLook, watchAll, watchFolder, type Stop } from '../store/watch';
import { readRefs } from './refs';
import { hasReftable, tablesIn } from './reftable';
import type { Repository } from './repository';

/** As deep as `refs/remotes/origin/kumiki/TEAM`. */
const REFS_DEPTH = 4;
/** git touches a shared index whenever it reads it, so looking would announce itself. */
const NO_NEWS = /\.lock$|(^|\/)sharedindex\./;

/**
 * Hears of a commit, a push, a staged file, and a worktree that comes, goes or is locked. Working
 * files are far too many to watch. Every change to the trash ends or begins with one to its pins.
 */
export async function watchRepository(
  { commonDir }: Repository,
  listener: (change: { trash: boolean }) => void,
): Promise<Stop> {
  const tell = (name = '', trash = false): void => {
    if (!NO_NEWS.test(name)) listener({ trash });
  };
  const ofRef = (name?: string): void => tell(name, name?.startsWith('kumiki') ?? true);
  if (await hasReftable(commonDir)) {
    const ofWorktree = (name = ''): void => {
      const [, folder, file] = name.split('/');
      if (file === undefined || folder === 'reftable') tell(name);
    };
    return watchAll([
      watchFolder(commonDir, tell),
      watchFolder(join(commonDir, 'worktrees'), ofWorktree, { depth: 2 }),
      // A table's name does not say which refs are in it.
      watchFolder(tablesIn(commonDir), (name) => tell(name, true)),
    ]);
  }
  return watchAll([
    watchFolder(commonDir, tell),
    watchFolder(join(commonDir, 'worktrees'), tell, { depth: 1 }),
    watchFolder(join(commonDir, 'refs'), ofRef, { depth: REFS_DEPTH }),
  ]);
}

/** With reftable a ref has no file to watch. This says when one that fits `patterns` has moved. */
export async function watchRefsInTables(
  { root, commonDir }: Repository,
  patterns: string[],
  onMove: () => void,
): Promise<Stop> {
  if (!(await hasReftable(commonDir))) return () => Promise.resolve();
  let last: string | undefined;
  let isStopped = false;
  const look = coalesced(async () => {
    const before = last;
    last = JSON.stringify(await readRefs(root, patterns));
    if (!isStopped && before !== undefined && before !== last) onMove();
  });
  const armed = watchFolder(tablesIn(commonDir), () => void look().catch(warn));
  const stop = await thenLook(armed, look);
  return () => {
    isStopped = true;
    return stop();
  };
}
