/**
 * Makes the merge's commit as the user's own git would: their identity, their signature, their
 * hooks. It moves no branch and touches no checkout, so a hook that says no leaves nothing behind.
 */
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError, messageOf } from '../../../shared/errors';
import { withTempFolder } from '../paths';
import { configFlags, git, gitText, IN_UTF8 } from '../run';
import type { Repository } from '../repository';
import { passPreCommit, type HookWorktree, type Staged } from './pre-commit';
import { OUTPUT_SHOWN, requirePass, runHook } from './run-hook';
import { hasIdentity, type Identity } from '../commit/commit-all';

interface CommitPlan extends Staged {
  message: string;
  /** Variables that name its author. By default that is the user, now. */
  author?: Identity;
}

export type PlannedCommit = Pick<CommitPlan, 'tree' | 'message' | 'author'>;

/** Makes `commits` in a line on `base`. `pre-commit` sees their sum, and its fixes go in the last. */
export async function commitAsUser(
  repo: Repository,
  staged: Staged,
  commits: PlannedCommit[],
  hookWorktree: HookWorktree,
): Promise<string> {
  if (!(await hasIdentity(staged.cwd))) {
    throw new KumikiError(
      'git',
      'git does not know who you are: set user.name and user.email with "git config --global".',
    );
  }
  const passed = await passPreCommit(repo, staged, hookWorktree);
  let { base } = staged;
  for (const commit of commits) {
    const tree = commit === commits.at(-1) ? passed : commit.tree;
    base = await commitPassed({ ...staged, ...commit, tree, base });
  }
  return base;
}

/** One commit, of a tree that `pre-commit` has seen. */
export async function commitPassed(plan: CommitPlan): Promise<string> {
  const { cwd, tree, base, merged, signal } = plan;
  const message = await vetMessage(plan);
  const signs = await gitText(cwd, ['config', '--type=bool', 'commit.gpgSign'], { ok: [1] });
  const parents = ['-p', base, ...(merged ? ['-p', merged] : [])];
  const signing = signs === 'true' ? '--gpg-sign' : '--no-gpg-sign';
  const options = { input: message, env: plan.author, hooks: true, signal };
  return gitText(cwd, [...configFlags(IN_UTF8), 'commit-tree', signing, ...parents, tree], options);
}

/** The hooks that git runs once a merge is made. They cannot stop it, so a failure is a warning. */
export async function runAfterHooks(
  cwd: string,
  squash: boolean,
  signal?: AbortSignal,
): Promise<string[]> {
  const hooks = squash ? [['post-merge', '1'], ['post-commit']] : [['post-merge', '0']];
  const warnings: string[] = [];
  for (const [name = '', ...args] of hooks) {
    try {
      const { exitCode, stderr } = await runHook(cwd, name, args, { signal });
      if (exitCode === 0) continue;
      warnings.push(`Your ${name} hook failed. ${stderr.slice(-OUTPUT_SHOWN)}`.trim());
    } catch (error) {
      warnings.push(`Your ${name} hook did not finish. ${messageOf(error)}`);
    }
  }
  return warnings;
}

function vetMessage({ cwd, merged, message, signal }: CommitPlan): Promise<string> {
  return withTempFolder(async (folder) => {
    const file = join(folder, 'COMMIT_EDITMSG');
    await writeFile(file, `${message.replaceAll('\0', '').trim()}\n`);
    const source = merged ? 'merge' : 'message';
    const hooks = { 'prepare-commit-msg': [file, source], 'commit-msg': [file] };
    for (const [name, args] of Object.entries(hooks)) {
      requirePass(name, await runHook(cwd, name, args, { signal }));
    }
    const { stdout } = await git(cwd, ['stripspace'], { input: await readFile(file) });
    if (!stdout) throw new KumikiError('invalid', 'The commit message is empty: write one.');
    return stdout;
  });
}
