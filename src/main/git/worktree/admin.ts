import { realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { exists, namesIn } from '../../store/files';
import { canonical, lineIn } from '../paths';
import { branchName } from '../refs';
import { rootRefsInTables } from '../reftable';
import { git, gitLines, gitText } from '../run';
import type { Repository } from '../repository';

export interface Worktree {
  path: string;
  head: string;
  /** Absent when HEAD is detached. */
  branch?: string;
  /** The repository's own checkout, which git lists first. */
  main: boolean;
  /** The reason, which may be empty. */
  locked?: string;
}

export async function listWorktrees(cwd: string): Promise<Worktree[]> {
  const { stdout } = await git(cwd, ['worktree', 'list', '--porcelain', '-z']);
  const worktrees = stdout
    .split('\0\0')
    .filter(Boolean)
    .map((record, index) => {
      const lines = record.split('\0');
      const field = (name: string): string | undefined =>
        lines.find((line) => `${line} `.startsWith(`${name} `))?.slice(name.length + 1);
      return {
        path: field('worktree') ?? '',
        head: field('HEAD') ?? '',
        branch: branchName(field('branch')),
        main: index === 0,
        locked: field('locked'),
      };
    });
  const [main] = worktrees;
  if (main) main.path = await mainCheckout(cwd, main.path);
  return worktrees;
}

/**
 * git's list has only a `guess` at this, from where the git folder is, which is wrong for a submodule and
 * after `--separate-git-dir`. The latter leaves no way back to it from another worktree.
 */
export async function mainCheckout(cwd: string, guess: string): Promise<string> {
  if (guess === cwd) return guess;
  const places = ['--path-format=absolute', '--git-common-dir', '--git-dir', '--show-toplevel'];
  const [common = cwd, own, top] = await gitLines(cwd, ['rev-parse', ...places], { ok: [128] });
  // In the git folder itself, git names a top only if `core.worktree` does.
  if (own === common) return top ?? guess;
  const named = await gitText(cwd, ['config', '--get', 'core.worktree'], { ok: [1] });
  return named ? canonical(resolve(common, named)) : guess;
}

/** By worktree: its admin folder, the one in `.git/worktrees` that holds its HEAD and index. */
export async function adminFolders(repo: Repository): Promise<Map<string, string>> {
  const parent = join(repo.commonDir, 'worktrees');
  const admins = new Map<string, string>();
  await Promise.all(
    (await namesIn(parent)).map(async (name) => {
      const admin = join(parent, name);
      const pointer = await lineIn(join(admin, 'gitdir'));
      if (pointer) admins.set(await canonical(dirname(resolve(admin, pointer))), admin);
    }),
  );
  return admins;
}

/** The admin folder that a worktree's `.git` file points to. */
export async function adminNamedBy(path: string): Promise<string> {
  const pointer = await lineIn(join(path, '.git'));
  if (!pointer) throw new KumikiError('git', `${path} is not a worktree.`);
  return resolve(path, pointer.replace(/^gitdir: /, ''));
}

/** The repository's git folder, found from a linked worktree without starting git. */
export async function commonDirNamedBy(path: string): Promise<string> {
  const admin = await adminNamedBy(path);
  return realpath(resolve(admin, (await lineIn(join(admin, 'commondir'))) ?? '.'));
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase or "git am"',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
  MERGE_AUTOSTASH: 'merge',
  NOTES_MERGE_PARTIAL: 'merge of notes',
};

/** What git is in the middle of, in the checkout that `gitDir` belongs to. */
export async function operationIn(gitDir: string): Promise<string | undefined> {
  const [files, refs] = await Promise.all([namesIn(gitDir), rootRefsInTables(gitDir)]);
  return Object.entries(OPERATIONS).find(([name]) => files.includes(name) || refs.has(name))?.[1];
}

/** A rebase or a bisect detaches HEAD, but will return to this branch. */
export async function suspendedBranch(gitDir: string): Promise<string | undefined> {
  const [merge, apply, bisect] = await Promise.all(
    ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'].map((file) =>
      lineIn(join(gitDir, file)),
    ),
  );
  return branchName(merge ?? apply) ?? (/^[0-9a-f]{40,}$/.test(bisect ?? '') ? undefined : bisect);
}

export interface Checkout extends Worktree {
  gitDir: string;
  /** Its folder is there. */
  present: boolean;
}

/** With reftable, every HEAD file names this branch. */
const REFTABLE_HEAD = '.invalid';

/** It starts no git, as every landing asks. */
async function mayBeCheckedOut({ commonDir }: Repository, branch: string): Promise<boolean> {
  const parent = join(commonDir, 'worktrees');
  const gitDirs = [commonDir, ...(await namesIn(parent)).map((name) => join(parent, name))];
  const mayBe = async (gitDir: string): Promise<boolean> => {
    const head = (await lineIn(join(gitDir, 'HEAD'))) ?? '';
    if (/^[0-9a-f]{40,}$/.test(head)) return (await suspendedBranch(gitDir)) === branch;
    return [branch, REFTABLE_HEAD, undefined].includes(branchName(head.replace('ref: ', '')));
  };
  return (await Promise.all(gitDirs.map(mayBe))).includes(true);
}

/** The worktrees that are on a branch, or will return to it. */
export async function checkoutsOf(
  repo: Repository,
  branch: string,
  all?: Worktree[],
): Promise<Checkout[]> {
  if (!all && !(await mayBeCheckedOut(repo, branch))) return [];
  const worktrees = all ?? (await listWorktrees(repo.root));
  const admins = await adminFolders(repo);
  const look = async (worktree: Worktree): Promise<Checkout[]> => {
    const gitDir = worktree.main ? repo.commonDir : admins.get(await canonical(worktree.path));
    if (!gitDir || (worktree.branch ?? (await suspendedBranch(gitDir))) !== branch) return [];
    return [{ ...worktree, gitDir, present: await exists(join(worktree.path, '.git')) }];
  };
  const possible = worktrees.filter((worktree) => (worktree.branch ?? branch) === branch);
  return (await Promise.all(possible.map(look))).flat();
}
