/** The team's commits run no hooks, so its work meets `pre-commit` on its way to the user. */
import { constants } from 'node:fs';
import { access, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { adminNamedBy } from '../worktree/admin';
import { hooksFolder } from '../read/hooks';
import { git, gitText } from '../run';
import { withScratchWorktree } from '../worktree/scratch';
import { stateDir, type Repository } from '../repository';
import { requirePass, runHook } from './run-hook';

export interface Staged {
  /** The checkout whose settings and hooks count. */
  cwd: string;
  tree: string;
  base: string;
  /** The second parent. A squash has none. */
  merged?: string;
  /** Ends a hook or a signature that takes too long. */
  signal?: AbortSignal;
}

/**
 * The hooks see `tree` staged on `base` in a scratch worktree, and the answer is what they leave
 * staged. One does not stand in for the other: husky installs a stub for every hook.
 */
export async function passPreCommit(repo: Repository, staged: Staged): Promise<string> {
  const { cwd, tree, base, merged, signal } = staged;
  const folder = await hooksFolder(cwd);
  const canRun = (name: string): Promise<boolean> =>
    access(join(folder, name), constants.X_OK).then(
      () => true,
      () => false,
    );
  const forMerge = merged !== undefined && (await canRun('pre-merge-commit'));
  if (!forMerge && !(await canRun('pre-commit'))) return tree;

  // Inside the git folder, so that tools which look upward find the checkout's packages.
  return withScratchWorktree(repo, stateDir(repo, 'scratch'), base, async (path) => {
    const PATH = [process.env.PATH, join(cwd, 'node_modules', '.bin')].join(delimiter);
    const pass = async (name: string): Promise<void> => {
      const run = (): ReturnType<typeof runHook> =>
        runHook(path, name, [], { folder, env: { PATH }, signal });
      const first = await run();
      // Many a formatter fixes the files and fails, for the user to stage them and commit again.
      const isFixed = first.exitCode !== 0 && (await stageFixes(path, tree));
      requirePass(name, isFixed ? await run() : first);
    };
    await git(path, ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    // Not yet as a merge: some hooks then look only at the files that conflicted.
    await pass('pre-commit');
    if (forMerge) {
      await writeFile(join(await adminNamedBy(path), 'MERGE_HEAD'), `${merged}\n`);
      await pass('pre-merge-commit');
    }
    return gitText(path, ['write-tree']);
  });
}

/** False if the hook changed no tracked file. */
async function stageFixes(path: string, tree: string): Promise<boolean> {
  await git(path, ['add', '--update']);
  return (await gitText(path, ['write-tree'])) !== tree;
}
