import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { OutputOf } from '../../shared/contract';
import { KumikiError, messageOf } from '../../shared/errors';
import { mapLimited } from '../lib/concurrency';

const found = (path: string): Promise<{ isDirectory: () => boolean } | undefined> =>
  stat(path).catch(() => undefined);

/** What a folder picker shows. `given` may be half typed. Hidden folders are left out. */
export async function listFolders(given = ''): Promise<OutputOf<'folder.list'>> {
  let path = resolve(homedir(), given.replace(/^~(\/|$)/, './'));
  while (!(await found(path))?.isDirectory()) path = dirname(path);
  const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
    throw new KumikiError('refused', `${path} cannot be read (${messageOf(error)}).`);
  });
  const shown = entries.filter((entry) => !entry.name.startsWith('.') && !entry.isFile());
  const folders = await mapLimited(shown, async ({ name }) => {
    const folder = join(path, name);
    if (!(await found(folder))?.isDirectory()) return [];
    return [{ name, path: folder, isRepo: (await found(join(folder, '.git'))) !== undefined }];
  });
  return {
    path,
    parent: path === dirname(path) ? undefined : dirname(path),
    folders: folders.flat().sort((a, b) => a.name.localeCompare(b.name)),
  };
}
