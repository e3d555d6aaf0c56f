/**
 * Makes the merge's commit as the user's own git would: their identity, their signature, their
 * hooks. It moves no branch and touches no checkout, so a hook that says no leaves nothing behind.
 */
import { constants } from 'node:fs';
import { access, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { KumikiError, messageOf } from '../../../shared/errors';
import { adminNamedBy } from '../admin';
import { withTempFolder } from '../paths';
import { configFlags, git, gitText, IN_UTF8, type GitOptions, type GitResult } from '../run';
import { withScratchWorktree } from '../scratch';
import { stateDir, type Repository } from '../state';

export interface CommitPlan {
  /** The checkout whose settings and hooks count. */
  cwd: string;
  tree: string;
  base: string;
  /** The second parent. A squash has none. */
  merged?: string;
  message: string;
  /** Ends a hook or a signature that takes too long. */
  signal?: AbortSignal;
}

const OUTPUT_SHOWN = 4000;

export async function commitAsUser(repo: Repository, plan: CommitPlan): Promise<string> {
  const { cwd, base, merged, signal } = plan;
  await requireIdentity(cwd);
  const tree = await vetTree(repo, plan);
  const message = await vetMessage(plan);
  const signs = await gitText(cwd, ['config', '--type=bool', 'commit.gpgSign'], { ok: [1] });
  const parents = ['-p', base, ...(merged ? ['-p', merged] : [])];
  const signing = signs === 'true' ? '--gpg-sign' : '--no-gpg-sign';
  const options = { input: message, hooks: true, signal };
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

async function requireIdentity(cwd: string): Promise<void> {
  for (const role of ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT']) {
    if ((await git(cwd, ['var', role], { ok: [128] })).exitCode === 0) continue;
    throw new KumikiError(
      'git',
      'git does not know who you are: set user.name and user.email with "git config --global".',
    );
  }
}

/** The hook sees the merge staged in a scratch worktree, and may change what is staged. */
async function vetTree(repo: Repository, plan: CommitPlan): Promise<string> {
  const { cwd, tree, base, merged, signal } = plan;
  const folder = resolve(cwd, await hooksFolder(cwd));
  const canRun = (name: string): Promise<boolean> =>
    access(join(folder, name), constants.X_OK).then(
      () => true,
      () => false,
    );
  const name = merged && (await canRun('pre-merge-commit')) ? 'pre-merge-commit' : 'pre-commit';
  if (!(await canRun(name))) return tree;

  // Inside the git folder, so that tools which look upward find the checkout's packages.
  return withScratchWorktree(repo, stateDir(repo, 'scratch'), base, async (path) => {
    await git(path, ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    if (merged) await writeFile(join(await adminNamedBy(path), 'MERGE_HEAD'), `${merged}\n`);
    const PATH = [process.env.PATH, join(cwd, 'node_modules', '.bin')].join(delimiter);
    requirePass(name, await runHook(path, name, [], { folder, env: { PATH }, signal }));
    return gitText(path, ['write-tree']);
  });
}

/** Asked without our own override of `core.hooksPath`. */
function hooksFolder(cwd: string): Promise<string> {
  return gitText(cwd, ['rev-parse', '--git-path', 'hooks'], { hooks: true });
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

function runHook(
  cwd: string,
  name: string,
  args: string[],
  { folder, ...options }: { folder?: string } & Pick<GitOptions, 'env' | 'signal'>,
): Promise<GitResult> {
  const where = folder ? ['-c', `core.hooksPath=${folder}`] : [];
  const anyExit = Array.from({ length: 256 }, (_, code) => code);
  const command = [...where, 'hook', 'run', '--ignore-missing', name, '--', ...args];
  return git(cwd, command, { ...options, hooks: true, ok: anyExit });
}

function requirePass(name: string, { exitCode, stderr }: GitResult): void {
  if (exitCode === 0) return;
  const said = stderr.trim().slice(-OUTPUT_SHOWN);
  throw new KumikiError(
    'refused',
    `Your ${name} hook refused, so nothing was merged.\n${said}`.trim(),
  );
}
