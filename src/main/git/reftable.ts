/** With the reftable format, git keeps refs and reflogs in tables that only it can read. */
import { join } from 'node:path';
import { exists } from '../store/files';
import { gitLines } from './run';

/** The repository's git folder has one, and so has each admin folder. */
export const tablesIn = (gitDir: string): string => join(gitDir, 'reftable');

export const hasReftable = (gitDir: string): Promise<boolean> => exists(tablesIn(gitDir));

/** The one lock on all the refs of a git folder. */
export const reftableLock = (gitDir: string): string => join(tablesIn(gitDir), 'tables.list.lock');

/** By name: `ORIG_HEAD` and the like. None in the other format, where they are files. */
export async function rootRefsInTables(gitDir: string): Promise<Map<string, string>> {
  if (!(await hasReftable(gitDir))) return new Map();
  const flags = ['--include-root-refs', '--exclude=refs', '--format=%(refname) %(objectname)'];
  // Its own working folder may be gone, and git would stop at that.
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir };
  const refs = (await gitLines(gitDir, ['for-each-ref', ...flags], { env })).map((line) =>
    line.split(' '),
  );
  return new Map(refs.map(([name = '', id = '']) => [name, id]));
}
