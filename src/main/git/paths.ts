import type { PathLike, Stats } from 'node:fs';
import { lstat, mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { unlessMissing } from '../store/errors';
import { namesIn } from '../store/files';
import { mapLimited } from '../lib/concurrency';

/** In the admin folder of each worktree in which Kumiki has run a command. */
export const PRIVATE_FOLDER = 'kumiki-private';

/** Never follows a link. */
export function entryAt(path: PathLike): Promise<Stats | undefined> {
  return unlessMissing(lstat(path));
}

/** One of git's one-line files. */
export async function lineIn(path: string): Promise<string | undefined> {
  return (await unlessMissing(readFile(path, 'utf8')))?.replace(/\r?\n$/, '');
}

/** Resolves the links among a path's parents, but not its last part. It need not exist. */
export async function canonical(path: string): Promise<string> {
  const absolute = resolve(path);
  const parent = dirname(absolute);
  if (parent === absolute) return absolute;
  const real = (await unlessMissing(realpath(parent))) ?? (await canonical(parent));
  return join(real, basename(absolute));
}

export async function withTempFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'kumiki-git-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function filterAsync<T>(
  items: T[],
  test: (item: T) => Promise<boolean>,
): Promise<T[]> {
  const answers = await mapLimited(items, test);
  return items.filter((_, index) => answers[index]);
}

/** The paths of git's lock files in a folder. */
export async function locksIn(folder: string): Promise<string[]> {
  const names = (await namesIn(folder)).filter((name) => name.endsWith('.lock'));
  return names.map((name) => join(folder, name));
}
