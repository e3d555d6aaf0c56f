import { readFile, rmdir, unlink } from 'node:fs/promises';
import { hasCode, unlessMissing } from '../../../store/errors';
import { parentsOf, rawPath, shown } from '../../names';
import { entryAt, filterAsync } from '../../paths';
import { git } from '../../run';
import { differingFrom, GITLINK, readIndex, withIndexOf, type FileEntry } from '../../read/status';
import { changesBetween } from '../../read/changes';
import { editIndex } from './index-lock';

/** What a checkout holds at one end of a move. They differ from its commit by the carried changes. */
export interface CheckoutState {
  files: string;
  index: string;
}

/**
 * Takes a checkout back to `from`, wherever its update to `to` stopped. Every changed path was
 * clean when that began, so one that is now neither version is the user's later edit, and stays.
 * The caller holds the index's lock.
 */
export async function rollBack(
  { path, gitDir }: { path: string; gitDir: string },
  from: CheckoutState,
  to: CheckoutState,
): Promise<void> {
  const [changes, index] = await Promise.all([
    changesBetween(path, from.files, to.files),
    readIndex(path),
  ]);
  const written = changes.flatMap(({ after }) => (after && after.mode !== GITLINK ? [after] : []));
  const old = changes.flatMap(({ before }) => before ?? []);
  const notNew = new Set(await differingFrom(path, written));
  const notOld = new Set(await differingFrom(path, old));
  const hadOld = new Set(old.map(({ name }) => name));

  for (const entry of written) {
    const { name } = entry;
    const found = await standing(path, name);
    if (found === 'blocked' || (hadOld.has(name) && !notOld.has(name))) continue;
    if (found === 'file' && (!notNew.has(name) || (await isCutShort(path, entry)))) {
      await unlink(rawPath(path, name));
    }
    if (!hadOld.has(name)) await removeEmptyParents(path, name);
  }

  const sparse = new Set(index.filter(({ skipped }) => skipped).map(({ name }) => name));
  const missing = await filterAsync(
    old.filter(({ name }) => !sparse.has(name)),
    async ({ name }) => (await standing(path, name)) === 'free',
  );
  await withIndexOf(path, missing, [], (run) => run(['checkout-index', '--all']));
  await editIndex(gitDir, async (env) => {
    // This refuses only if the user has since staged something else at a changed path.
    await git(path, ['read-tree', '-m', '-i', to.index, from.index], { env, ok: [128] });
    await git(path, ['update-index', '-q', '--refresh'], { env, ok: [1] });
  });
}

/** What is at a path, without going through a link above it. */
async function standing(checkout: string, name: string): Promise<'free' | 'file' | 'blocked'> {
  for (const parent of parentsOf(name)) {
    const entry = await entryAt(rawPath(checkout, parent));
    if (!entry) return 'free';
    if (!entry.isDirectory()) return 'blocked';
  }
  const entry = await entryAt(rawPath(checkout, name));
  if (!entry) return 'free';
  return entry.isDirectory() ? 'blocked' : 'file';
}

/** git was killed while it wrote this file. */
async function isCutShort(checkout: string, { id, name }: FileEntry): Promise<boolean> {
  if (!(await entryAt(rawPath(checkout, name)))?.isFile()) return false;
  const [start, { bytes: whole }] = await Promise.all([
    readFile(rawPath(checkout, name)),
    git(checkout, ['cat-file', '--filters', `--path=${shown(name)}`, id]),
  ]);
  return start.length < whole.length && start.equals(whole.subarray(0, start.length));
}

async function removeEmptyParents(checkout: string, name: string): Promise<void> {
  for (const parent of parentsOf(name).reverse()) {
    try {
      await unlessMissing(rmdir(rawPath(checkout, parent)));
    } catch (error) {
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST')) return;
      throw error;
    }
  }
}
