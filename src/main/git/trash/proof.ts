/**
 * A verdict is quick, and takes `build` for build output and a filtered file for what git holds.
 * That is enough for a removal, which can be undone. Expiry cannot be, so it looks at every file.
 */
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { mapLimited } from '../../lib/concurrency';
import { digestOf } from '../../lib/digest';
import { isReplaceable } from '../inspect/ignored';
import { rawPath, shown } from '../names';
import type { Repository } from '../repository';
import { readIndex } from '../read/status';
import { Installed } from './installed';

/** Folders that a tool keeps to itself, and fills again unasked. */
const CACHE =
  /(^|\/)(\.(pytest|mypy|ruff)_cache|\.turbo|\.parcel-cache|\.nyc_output|node_modules\/\.(cache|vite|vite-temp))\//;
const ENOUGH = 100;
const MOST_TEXT_BYTES = 10_000_000;

/** Also if it differs only by the CRLFs that git writes on request. */
async function isBlob(path: Buffer, size: number, id: string): Promise<boolean> {
  const algorithm = id.length === 40 ? 'sha1' : 'sha256';
  if ((await digestOf(path, algorithm, `blob ${size}\0`)).toString('hex') === id) return true;
  if (size > MOST_TEXT_BYTES) return false;
  const text = (await readFile(path, 'latin1')).replaceAll('\r\n', '\n');
  return (
    createHash(algorithm).update(`blob ${text.length}\0${text}`, 'latin1').digest('hex') === id
  );
}

/** The first of a removed worktree's files that nothing is known to hold or to make again. */
export async function unprovenFiles(
  repo: Repository,
  { files, admin }: { files: string; admin: string },
): Promise<string[]> {
  const index = await readIndex(admin, { GIT_DIR: admin, GIT_COMMON_DIR: repo.commonDir });
  const blobs = new Map(index.map(({ name, id }) => [name, id]));
  const installed = new Installed(files);

  async function isProven(name: string, entry: Stats, venv?: string): Promise<boolean> {
    const id = blobs.get(name);
    return (
      !entry.isFile() ||
      /(^|\/)\.git$/.test(name) ||
      (id === undefined
        ? CACHE.test(name) || (await installed.byNpm(name, entry.mtimeMs))
        : await isBlob(rawPath(files, name), entry.size, id)) ||
      (venv !== undefined && (await installed.byPip(venv, name))) ||
      isReplaceable(files, repo.root, name, entry)
    );
  }

  const unproven: string[] = [];
  const folders: { prefix: string; venv?: string }[] = [{ prefix: '' }];
  for (const { prefix, ...above } of folders) {
    if (unproven.length >= ENOUGH) break;
    const names = await readdir(rawPath(files, prefix), 'latin1');
    const venv = above.venv ?? (names.includes('pyvenv.cfg') ? prefix.slice(0, -1) : undefined);
    await mapLimited(names, async (child) => {
      const name = prefix + child;
      const entry = await lstat(rawPath(files, name));
      if (entry.isDirectory()) folders.push({ prefix: `${name}/`, venv });
      else if (!(await isProven(name, entry, venv))) unproven.push(shown(name));
    });
  }
  return unproven.sort();
}
