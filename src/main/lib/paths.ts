import { realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

/** The path is the folder itself, or lies under it. */
export function holdsPath(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The path with a leading `~` spelt out. */
export const expandHome = (path: string, userHome: string): string =>
  path.replace(/^~(?=\/|$)/, () => userHome);

/** Where those that exist lead, each once. */
export async function realPaths(paths: string[]): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => realpath(path).catch(() => [])));
  return [...new Set(found.flat())];
}

/** Where a path leads once links are followed, whether or not its last parts exist. */
export async function followLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(await followLinks(parent), basename(path));
  }
}
