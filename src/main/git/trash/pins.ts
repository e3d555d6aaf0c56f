/**
 * git does not look in the trash, so gc would take every object that only the trash names. One
 * commit under `refs/kumiki/trash/` holds them all: the commits as its parents, the rest in its tree.
 */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../../store/errors';
import type { Inspected } from '../inspect/inspect';
import { locksIn } from '../paths';
import { deleteRefsIn, updateRefs } from '../refs';
import { hasReftable, rootRefsInTables } from '../reftable';
import { gitLines, gitText } from '../run';
import type { Repository } from '../repository';
import { reflogPath } from './record';

/** Read through git instead, or moved whole with their own objects. */
const NOT_SCANNED = /^(index|sharedindex\..*|modules|lfs|reftable)$/;
/** A cherry-pick's list of steps holds abbreviated ids. */
const OBJECT_ID = /\b[0-9a-f]{7,64}\b/g;
const MODES: Partial<Record<string, string>> = { blob: '100644', tree: '040000' };

const namespace = (id: string): string => `refs/kumiki/trash/${id}/`;
const asLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');

export async function pin(repo: Repository, id: string, subject: Inspected): Promise<void> {
  const objects = await objectsNamedBy(repo, subject);
  const ofType = (...types: string[]): typeof objects =>
    objects.filter(({ type }) => types.includes(type));

  const entries = ofType('blob', 'tree').map(
    (object) => `${MODES[object.type] ?? ''} ${object.type} ${object.id}\t${object.id}`,
  );
  const tree = await gitText(repo.root, ['mktree'], { input: asLines(entries) });
  const signature = `Kumiki <kumiki@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const commit = await gitText(repo.root, ['hash-object', '-w', '-t', 'commit', '--stdin'], {
    input: asLines([
      `tree ${tree}`,
      ...ofType('commit').map((parent) => `parent ${parent.id}`),
      `author ${signature}`,
      `committer ${signature}`,
      '',
      `Kept for Kumiki's trash entry ${id}`,
    ]),
  });
  await updateRefs(repo.root, [
    `update ${namespace(id)}all ${commit}`,
    ...ofType('tag').map((tag) => `update ${namespace(id)}${tag.id} ${tag.id}`),
  ]);
}

export const unpin = (repo: Repository, id: string): Promise<void> =>
  deleteRefsIn(repo.root, namespace(id));

export const pinLocks = (repo: Repository, id: string): Promise<string[]> =>
  locksIn(join(repo.commonDir, namespace(id)));

async function objectsNamedBy(
  repo: Repository,
  { admin, branch, named }: Inspected,
): Promise<{ id: string; type: string }[]> {
  // `write-tree` cannot take a conflict, and `ls-files --stage` misses the cached trees.
  const indexed = ['--single-worktree', '--objects', '--no-object-names', '--indexed-objects'];
  const [inIndex, inFiles, inTables, inReflog] = await Promise.all([
    gitLines(admin, ['rev-list', '--missing=allow-any', ...indexed], { env: { GIT_DIR: admin } }),
    idsInFolder(admin),
    idsInTables(admin),
    branch ? idsInFile(reflogPath(repo, branch)) : [],
  ]);
  const input = asLines([...new Set([...named, ...inIndex, ...inFiles, ...inTables, ...inReflog])]);
  const format = '--batch-check=%(objectname) %(objecttype)';
  const env = { GIT_NO_LAZY_FETCH: '1' };
  const answers = await gitLines(repo.root, ['cat-file', '--buffer', format], { input, env });
  return [...new Set(answers)].map((line) => {
    const [id = '', type = ''] = line.split(' ');
    return { id, type };
  });
}

async function idsInTables(admin: string): Promise<string[]> {
  if (!(await hasReftable(admin))) return [];
  const reflog = ['rev-list', '--walk-reflogs', '--ignore-missing', 'HEAD', '--'];
  const [refs, logged] = await Promise.all([
    rootRefsInTables(admin),
    gitLines(admin, reflog, { env: { GIT_DIR: admin } }),
  ]);
  return [...refs.values(), ...logged];
}

async function idsInFolder(folder: string, skip = NOT_SCANNED): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const found = entries
    .filter(({ name }) => !skip.test(name))
    .map(async (entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return idsInFolder(path, /^$/);
      return entry.isFile() ? idsInFile(path) : [];
    });
  return (await Promise.all(found)).flat();
}

async function idsInFile(path: string): Promise<string[]> {
  return (await unlessMissing(readFile(path, 'latin1')))?.match(OBJECT_ID) ?? [];
}
