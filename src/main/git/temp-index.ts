import { join } from 'node:path';
import { withTempFolder } from './paths';
import { configFlags, git, type GitResult } from './run';

export type GitOnIndex = (args: string[], input?: string | Buffer) => Promise<GitResult>;

/** Runs git on an index of its own, which starts empty and is plain whatever the settings say. */
export function withTempIndex<T>(
  cwd: string,
  use: (run: GitOnIndex) => Promise<T>,
  settings: string[] = [],
): Promise<T> {
  const flags = configFlags(['core.splitIndex=false', 'core.sparseCheckout=false', ...settings]);
  return withTempFolder((folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    return use((args, input) => git(cwd, [...flags, ...args], { env, input }));
  });
}
