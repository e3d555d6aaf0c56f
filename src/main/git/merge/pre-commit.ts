/** The team's commits run no hooks, so its work meets `pre-commit` on its way to the user. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckResult } from '../../../shared/task';
import { quote } from '../../lib/quote';
import { adminNamedBy } from '../worktree/admin';
import { hasHook, hooksFolder } from '../read/hooks';
import { git, gitText } from '../run';
import { withScratchWorktree } from '../worktree/scratch';
import type { Repository } from '../repository';
import { requirePass } from './run-hook';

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

/** Makes a scratch worktree into one where a hook tests the code that is there. */
export interface HookWorktree {
  /** Outside the checkout, or tools that look upward would find its packages and its code. */
  parent: string;
  /** Resolves to what failed, which may be why a hook does. */
  setUp: (path: string) => Promise<string[]>;
  run: (path: string, command: string) => Promise<Pick<CheckResult, 'passed' | 'output'>>;
  tearDown: (path: string) => Promise<void>;
}

/**
 * The hooks see `tree` staged on `base` in a scratch worktree, and the answer is what they leave
 * staged. One does not stand in for the other: husky installs a stub for every hook.
 */
export async function passPreCommit(
  repo: Repository,
  { cwd, tree, base, merged }: Staged,
  worktree: HookWorktree,
): Promise<string> {
  const folder = await hooksFolder(cwd);
  const forMerge = merged !== undefined && (await hasHook(folder, 'pre-merge-commit'));
  if (!forMerge && !(await hasHook(folder, 'pre-commit'))) return tree;

  const passIn = async (path: string): Promise<string> => {
    const stage = (): Promise<unknown> =>
      git(path, ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    await stage();
    const problems = await worktree.setUp(path);
    // What setup rewrote, such as a lockfile, is not the hook's fix.
    await stage();
    const pass = async (name: string): Promise<void> => {
      // The checkout's tools come last, for a project with no setup.
      const tools = quote(join(cwd, 'node_modules', '.bin'));
      const command = `PATH="$PATH":${tools} git -c core.hooksPath=${quote(folder)} hook run --ignore-missing ${name}`;
      const first = await worktree.run(path, command);
      // Many a formatter fixes the files and fails, for the user to stage them and commit again.
      const isFixed = !first.passed && (await stageFixes(path, tree));
      const { passed, output } = isFixed ? await worktree.run(path, command) : first;
      requirePass(name, { exitCode: passed ? 0 : 1, stderr: [output, ...problems].join('\n') });
    };
    // Not yet as a merge: some hooks then look only at the files that conflicted.
    await pass('pre-commit');
    if (forMerge) {
      await writeFile(join(await adminNamedBy(path), 'MERGE_HEAD'), `${merged}\n`);
      await pass('pre-merge-commit');
    }
    return gitText(path, ['write-tree']);
  };
  return withScratchWorktree(repo, worktree.parent, base, (path) =>
    passIn(path).finally(() => worktree.tearDown(path)),
  );
}

/** False if the hook changed no tracked file. */
async function stageFixes(path: string, tree: string): Promise<boolean> {
  await git(path, ['add', '--update']);
  return (await gitText(path, ['write-tree'])) !== tree;
}
