import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { gitFields, gitText } from '../run';

/** Asked without our own override of `core.hooksPath`. */
export async function hooksFolder(cwd: string): Promise<string> {
  return resolve(cwd, await gitText(cwd, ['rev-parse', '--git-path', 'hooks'], { hooks: true }));
}

/** Whether git would run the hook `name` from that folder. */
export function hasHook(folder: string, name: string): Promise<boolean> {
  return access(join(folder, name), constants.X_OK).then(
    () => true,
    () => false,
  );
}

/** The tracked files whose paths end as one of the globs does. */
export function trackedMatching(cwd: string, globs: string[]): Promise<string[]> {
  const pathspecs = globs.map((glob) => `:(glob)**/${glob}`);
  return gitFields(cwd, ['ls-files', '-z', '--', ...pathspecs]);
}
