import { constants } from 'node:fs';
import { type FileHandle, open, readlink, realpath } from 'node:fs/promises';
import { KumikiError } from '../../../shared/errors';
import { unlessMissing } from '../../store/errors';

/**
 * Works on the regular file at a real path that has been judged. Undefined if there is none. A
 * running command could put a link in the way meanwhile, so what was opened is checked again.
 */
export async function withFile<T>(
  path: string,
  use: (file: FileHandle, size: number) => Promise<T>,
): Promise<T | undefined> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await unlessMissing(open(path, flags));
  if (!file) return undefined;
  try {
    const opened = await (process.platform === 'linux'
      ? readlink(`/proc/self/fd/${file.fd}`)
      : realpath(path));
    if (opened !== path) throw new KumikiError('refused', `${path} has just moved: try again.`);
    const stats = await file.stat();
    if (!stats.isFile()) {
      const what = stats.isDirectory() ? 'a folder: list it with glob' : 'not a regular file';
      throw new KumikiError('invalid', `${path} is ${what}.`);
    }
    return await use(file, stats.size);
  } finally {
    await file.close();
  }
}
