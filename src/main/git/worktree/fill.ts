import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readFile, readlink, stat, symlink } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { unlessMissing } from '../../store/errors';
import { exists, writeText } from '../../store/files';
import { rawFields, rawInput, rawPath, shown } from '../names';
import { entryAt, filterAsync } from '../paths';
import type { Repository } from '../repository';
import { git, gitRawFields } from '../run';
import { updateSubmodules } from './submodules';
import { adminNamedBy } from './admin';
import { versionsWritten } from '../read/changes';

const INCLUDE_FILE = '.worktreeinclude';
/** In a worktree's admin folder: the names of the files that were copied in. */
const COPIED_LIST = 'kumiki-included';

/**
 * Gives a worktree what a checkout alone lacks: its submodules, and the ignored files that
 * `.worktreeinclude` or `copied` names. It may run again, and overwrites nothing.
 */
export async function fillWorktree(
  repo: Repository,
  path: string,
  copied: string[] = [],
): Promise<{ problems: string[] }> {
  const steps = [updateSubmodules(repo.root, path), copyIncluded(repo.root, path, copied)].map(
    (step) => step.catch((error: unknown) => [messageOf(error)]),
  );
  return { problems: (await Promise.all(steps)).flat() };
}

/**
 * Takes the copied files out of the index. They are ignored, but an agent can edit `.gitignore` or
 * force them in. `env` can name another index.
 */
export async function unstageIncluded(path: string, env?: Record<string, string>): Promise<void> {
  const input = await copiedList(path);
  if (input.length === 0) return;
  await git(path, ['update-index', '--force-remove', '-z', '--stdin'], { input, env });
}

/** The copied files that some commit holds which `commit` reaches and none of `notIn` does. */
export async function includedInHistory(
  worktree: string,
  commit: string,
  notIn: string[],
): Promise<string[]> {
  const copied = rawFields(await copiedList(worktree));
  if (copied.length === 0) return [];
  const written = new Set((await versionsWritten(worktree, commit, notIn)).map(({ name }) => name));
  return copied.filter((name) => written.has(name)).map(shown);
}

/** Their raw names. A main checkout has none. */
export async function copiedNames(path: string): Promise<string[]> {
  return (await entryAt(join(path, '.git')))?.isFile() ? rawFields(await copiedList(path)) : [];
}

async function copiedList(path: string): Promise<Buffer> {
  const list = join(await adminNamedBy(path), COPIED_LIST);
  return (await unlessMissing(readFile(list))) ?? Buffer.alloc(0);
}

/** The raw names of the checkout's ignored files that `.worktreeinclude` or `copied` names. */
export async function includedNames(checkout: string, copied: string[]): Promise<string[]> {
  const chosen = copied.map((name) => Buffer.from(name).toString('latin1'));
  const named = new Set(await filterAsync(chosen, (name) => exists(rawPath(checkout, name))));
  if (await exists(join(checkout, INCLUDE_FILE))) {
    const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`];
    for (const name of await gitRawFields(checkout, args)) named.add(name);
  }
  return named.size > 0 ? ignoredAmong(checkout, [...named]) : [];
}

/** The answer names those that could not be copied. */
export async function copyIncluded(
  checkout: string,
  worktree: string,
  copied: string[],
): Promise<string[]> {
  const wanted = await includedNames(checkout, copied);
  if (wanted.length === 0) return [];
  const safe = new Set(await ignoredAmong(worktree, wanted));

  const all = new Set([...rawFields(await copiedList(worktree)), ...safe]);
  await writeText(join(await adminNamedBy(worktree), COPIED_LIST), rawInput([...all]));

  const problems: string[] = [];
  for (const name of wanted) {
    try {
      if (!safe.has(name)) throw new Error('The committed .gitignore does not ignore it.');
      await copyOne(checkout, worktree, name);
    } catch (error) {
      problems.push(
        `${shown(name)}${copied.includes(shown(name)) ? '' : ` in ${INCLUDE_FILE}`} was not copied. ${messageOf(error)}`,
      );
    }
  }
  return problems;
}

async function ignoredAmong(cwd: string, names: string[]): Promise<string[]> {
  // The prefix keeps a leading colon from being read as a pathspec's magic.
  const input = rawInput(names.map((name) => `./${name}`));
  const ignored = await gitRawFields(cwd, ['check-ignore', '-z', '--stdin'], { input, ok: [1] });
  return ignored.map((name) => name.slice('./'.length));
}

/** No link may lead back to the checkout, or an agent could write there through it. */
async function copyOne(checkout: string, worktree: string, name: string): Promise<void> {
  const [from, to] = [rawPath(checkout, name), rawPath(worktree, name)];
  if (await exists(to)) return;
  await mkdir(rawPath(worktree, dirname(name)), { recursive: true });
  if ((await lstat(from)).isSymbolicLink()) {
    const target = await readlink(from, 'latin1');
    if (!isAbsolute(target) && !normalize(join(dirname(name), target)).startsWith('..')) {
      return symlink(Buffer.from(target, 'latin1'), to);
    }
  }
  if (!(await stat(from)).isFile()) throw new Error('It is not a file.');
  await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}
