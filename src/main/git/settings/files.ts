import { homedir } from 'node:os';
import { join } from 'node:path';
import { statOf } from '../../store/files';

/** Where `git config` writes, for the checkout whose own git folder is `gitDir`. */
export function settingsFiles(commonDir: string, gitDir: string): string[] {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME = join(homedir(), '.config') } = process.env;
  return [
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
    GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig'),
    join(XDG_CONFIG_HOME, 'git', 'config'),
  ];
}

/** It changes when one of the files is made, written or removed. */
export async function stampOfAll(files: string[]): Promise<string> {
  const entries = await Promise.all(files.map((file) => statOf(file)));
  return entries.map((entry) => `${entry?.ino} ${entry?.size} ${entry?.ctimeMs}`).join();
}
