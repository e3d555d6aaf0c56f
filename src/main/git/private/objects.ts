import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { digestOf } from '../../lib/digest';
import { exists } from '../../store/files';
import { git, gitLines } from '../run';
import type { PrivateFolder } from './folder';
import { inQuotes } from './layout';

export interface NewObject {
  id: string;
  /** Raw, and empty for a commit. */
  name: string;
}

/** Lets Kumiki's git, with the repository's own settings, read the private objects too. */
function borrowing({ objects }: PrivateFolder): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: inQuotes(objects) };
}

/** The objects of `commits` that neither `known` nor a branch or tag reaches. */
export async function objectsOf(
  folder: PrivateFolder,
  commits: string[],
  known: string,
): Promise<NewObject[]> {
  if (commits.length === 0) return [];
  const tips = commits.map((id) => `${id}^{commit}`);
  const args = ['rev-list', '--objects', ...tips, '--not', known, '--branches', '--remotes'];
  const { bytes } = await git(folder.worktree, [...args, '--tags', '--'], {
    env: borrowing(folder),
  });
  const lines = bytes.toString('latin1').split('\n').filter(Boolean);
  return lines.map((line) => {
    const [id = '', ...words] = line.split(' ');
    return { id, name: words.join(' ') };
  });
}

/** By id, for those that are blobs. */
export async function blobSizes(
  folder: PrivateFolder,
  ids: string[],
): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const lines = await gitLines(folder.worktree, ['cat-file', '--batch-check', '--buffer'], {
    input: `${ids.join('\n')}\n`,
    env: borrowing(folder),
  });
  const blobs = lines.map((line) => line.split(' ')).filter(([, type]) => type === 'blob');
  return new Map(blobs.map(([id = '', , size]) => [id, Number(size)]));
}

/**
 * Copies objects to the repository through a pack, as a push does. Each is named anew by its content
 * and checked, and none that is there is replaced, so a forged file cannot stand in for anything.
 */
export async function copyObjects(folder: PrivateFolder, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const { bytes } = await git(folder.worktree, ['pack-objects', '-q', '--stdout', '--window=0'], {
    input: `${ids.join('\n')}\n`,
    env: borrowing(folder),
  });
  await git(folder.worktree, ['unpack-objects', '-q', '--strict'], { input: bytes });
  await copyLfsObjects(folder);
}

/** Git LFS keeps a file's content beside git's objects, under its SHA-256. */
async function copyLfsObjects({ gitDir, common, root }: PrivateFolder): Promise<void> {
  const from = join(gitDir, 'lfs', 'objects');
  const entries = await readdir(from, { recursive: true, withFileTypes: true }).catch(() => []);
  for (const entry of entries) {
    const { name } = entry;
    const place = join(name.slice(0, 2), name.slice(2, 4), name);
    const to = join(common, 'lfs', 'objects', place);
    if (!entry.isFile() || !/^[0-9a-f]{64}$/.test(name) || (await exists(to))) continue;
    const draft = join(root, 'draft');
    await copyFile(join(from, place), draft, constants.COPYFILE_FICLONE);
    const digest = await digestOf(draft, 'sha256');
    await mkdir(dirname(to), { recursive: true });
    await (digest.toString('hex') === name ? rename(draft, to) : rm(draft));
  }
}
