import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { exists, isInside } from '../../store/files';
import {
  adminFolders,
  checkoutsOf,
  listWorktrees,
  suspendedBranch,
  type Worktree,
} from '../worktree/admin';
import { canonical, entryAt, locksIn } from '../paths';
import { branchName, branchRef } from '../refs';
import { reftableLock } from '../reftable';
import { git, gitText } from '../run';
import type { Repository } from '../repository';

/** A worktree that is what it claims to be. */
export interface Subject {
  path: string;
  admin: string;
  /** The repository's own checkout. */
  checkout: string;
  hasFolder: boolean;
  /** The commit that HEAD is at. An orphan branch has none yet. */
  head?: string;
  branch?: string;
  /** The branch stays when the worktree goes. */
  keepsBranch: boolean;
}

/** Branches that outlive any one worktree: the usual trunks, and every team branch. */
const LASTING = /^(main|master|trunk|develop|kumiki\/[^/]+\/main)$/;

export function refuse(reason: string): never {
  throw new KumikiError('refused', reason);
}

/**
 * Asks the repository, not the folder: where a `.git` file is missing, git walks up and answers
 * for an outer checkout. Throws the reason if the worktree must not be removed.
 */
export async function identifyWorktree(
  repo: Repository,
  path: string,
  keepBranch: (name: string) => boolean,
): Promise<Subject> {
  const [listed, admins] = await Promise.all([listWorktrees(repo.root), adminFolders(repo)]);
  const all = await Promise.all(
    listed.map(async (worktree) => ({ ...worktree, path: await canonical(worktree.path) })),
  );
  const worktree = findRemovable(path, all);
  const admin = admins.get(path) ?? refuse(`git has no record of ${path}.`);
  const branch = worktree.branch ?? (await suspendedBranch(admin));
  const [hasFolder, lasting] = await Promise.all([
    checkFolder(path, admin),
    branch !== undefined && (keepBranch(branch) || outlives(repo, branch, all)),
    checkLocks(repo, admin, branch),
  ]);
  return {
    path,
    admin,
    checkout: all[0]?.path ?? repo.root,
    hasFolder,
    head: /^0*$/.test(worktree.head) ? undefined : worktree.head,
    branch,
    keepsBranch: lasting,
  };
}

function findRemovable(path: string, all: Worktree[]): Worktree {
  const worktree = all.find((other) => other.path === path);
  if (!worktree) {
    const outer = all.findLast((other) => isInside(path, other.path));
    refuse(
      outer
        ? `${path} is not a worktree, but a path inside ${outer.path}.`
        : `${path} is not a worktree of this repository.`,
    );
  }
  if (worktree.main) refuse(`${path} is the repository's main checkout.`);
  if (worktree.locked !== undefined) {
    const reason = worktree.locked && ` (${worktree.locked})`;
    refuse(`${path} is locked${reason}: release it first, or run "git worktree unlock".`);
  }
  const inner = all.find((other) => isInside(other.path, path));
  if (inner) refuse(`Another worktree, ${inner.path}, lies inside it: remove that one first.`);
  return worktree;
}

async function checkFolder(path: string, admin: string): Promise<boolean> {
  const folder = await entryAt(path);
  if (!folder) return false;
  if (!folder.isDirectory()) refuse(`${path} is no longer a folder, but a link or a file.`);
  if (!(await entryAt(join(path, '.git')))?.isFile()) {
    refuse(`${path} has lost its .git file: run "git worktree repair".`);
  }
  const args = ['rev-parse', '--absolute-git-dir', '--show-toplevel'];
  const { stdout } = await git(path, args, { ok: [128] });
  if (stdout !== `${await realpath(admin)}\n${path}\n`) {
    refuse(`The .git file of ${path} does not lead back to it: run "git worktree repair".`);
  }
  return true;
}

async function checkLocks(repo: Repository, admin: string, branch?: string): Promise<void> {
  const locks = [...(await locksIn(admin)), reftableLock(admin)];
  if (branch) locks.push(join(repo.commonDir, `${branchRef(branch)}.lock`));
  for (const lock of locks) {
    if (await exists(lock)) {
      refuse(`git is at work there, or died there: if none runs, delete ${lock}.`);
    }
  }
}

async function outlives(repo: Repository, branch: string, all: Worktree[]): Promise<boolean> {
  if (LASTING.test(branch) || (await checkoutsOf(repo, branch, all)).length > 1) return true;
  const args = ['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD'];
  const remoteHead = await gitText(repo.root, args, { ok: [1] });
  return branchName(remoteHead.replace('/remotes/origin/', '/heads/')) === branch;
}
