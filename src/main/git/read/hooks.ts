import { resolve } from 'node:path';
import { git, gitText } from '../run';

/** Asked without our own override of `core.hooksPath`. */
export async function hooksFolder(cwd: string): Promise<string> {
  return resolve(cwd, await gitText(cwd, ['rev-parse', '--git-path', 'hooks'], { hooks: true }));
}

/** The tracked files whose paths end as one of the globs does. */
export async function trackedMatching(cwd: string, globs: string[]): Promise<string[]> {
  const pathspecs = globs.map((glob) => `:(glob)**/${glob}`);
  return (await git(cwd, ['ls-files', '-z', '--', ...pathspecs])).stdout
    .split('\0')
    .filter(Boolean);
}
