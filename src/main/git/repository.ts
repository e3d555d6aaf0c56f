import { join } from 'node:path';

export interface Repository {
  /** The top of the checkout. */
  root: string;
  /** The git folder that all of its worktrees share. */
  commonDir: string;
}

/** Where Kumiki keeps its own files for a repository. */
export function stateDir(repo: Repository, ...parts: string[]): string {
  return join(repo.commonDir, 'kumiki', ...parts);
}
