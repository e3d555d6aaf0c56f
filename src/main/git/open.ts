import { realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { unlessMissing, warn } from '../store/errors';
import { adminFolders, adminNamedBy, mainCheckout } from './worktree/admin';
import { entryAt, lineIn } from './paths';
import { recoverRepository } from './safety/recover';
import { git, gitText } from './run';
import { sweepScratch } from './worktree/scratch';
import type { Repository } from './repository';

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = { major: 2, minor: 38 };

/** The repository that `path` is in. Whatever a crash left half done in it is settled first. */
export async function openAndRecover(path: string): Promise<Repository> {
  if (!(await unlessMissing(stat(path)))?.isDirectory()) {
    throw new KumikiError('not_found', `There is no folder ${path}: check the path.`);
  }
  const ask = (...args: string[]): ReturnType<typeof git> =>
    git(path, ['rev-parse', ...args], { ok: [1, 128] });
  const [, common, top, head] = await Promise.all([
    requireRecentGit(path),
    ask('--path-format=absolute', '--git-common-dir'),
    ask('--show-toplevel'),
    ask('--quiet', '--verify', 'HEAD^{commit}'),
  ]);
  if (common.exitCode !== 0) {
    const said = common.stderr.replace(/^fatal: |\n[^]*/g, '');
    throw new KumikiError(
      'invalid',
      `${path} is not a git repository that can be opened (${said}): choose one, or run "git init" there.`,
    );
  }
  if (top.exitCode !== 0) {
    throw new KumikiError('invalid', `${path} is a bare repository: choose a checkout of it.`);
  }
  if (head.exitCode !== 0) {
    throw new KumikiError('invalid', `${path} has no commit yet: make a first commit there.`);
  }
  return recovered({
    root: await realpath(top.stdout.slice(0, -1)),
    commonDir: await realpath(common.stdout.slice(0, -1)),
  });
}

/**
 * The repository that `path` is in, seen from its main checkout, which outlasts any worktree. A
 * bare repository will do, and is its own root.
 */
export async function openMainAndRecover(path: string): Promise<Repository> {
  const commonDir = await commonDirOf(path);
  return commonDir ? fromCommonDir(commonDir, path) : openAndRecover(path);
}

/** The repository that a worktree's folder says it belongs to, or else the one around it. */
export async function openClaimedAndRecover(path: string): Promise<Repository | undefined> {
  if ((await entryAt(join(path, '.git')))?.isFile()) {
    // Read by hand: after a crash the admin folder may be in the trash, and git would give up.
    const guess = resolve(await adminNamedBy(path).catch(() => path), '..', '..');
    const commonDir = (await lineIn(join(guess, 'HEAD'))) && (await commonDirOf(guess));
    if (commonDir) return fromCommonDir(commonDir, guess);
  }
  let folder = path;
  while (!(await entryAt(folder))?.isDirectory()) folder = dirname(folder);
  const commonDir = await commonDirOf(folder);
  return commonDir ? fromCommonDir(commonDir, folder) : undefined;
}

export async function hasWorktreeAt(repo: Repository, path: string): Promise<boolean> {
  return repo.root === path || (await adminFolders(repo)).has(path);
}

export async function commonDirOf(path: string): Promise<string | undefined> {
  if (!(await unlessMissing(stat(path)))?.isDirectory()) return undefined;
  const args = ['rev-parse', '--path-format=absolute', '--git-common-dir'];
  const [, found] = await Promise.all([requireRecentGit(path), gitText(path, args, { ok: [128] })]);
  return found ? realpath(found) : undefined;
}

/** `foundFrom` is where git named it: with `safe.bareRepository`, git does not run in a git folder. */
async function fromCommonDir(commonDir: string, foundFrom: string): Promise<Repository> {
  const root = await mainCheckout(foundFrom, commonDir.replace(/\/\.git$/, ''));
  return recovered({ root, commonDir });
}

async function recovered(repo: Repository): Promise<Repository> {
  await recoverRepository(repo);
  await sweepScratch(repo).catch(warn);
  return repo;
}

/** The last PATH on which a recent git was found. */
let soundPath: string | undefined;

export async function requireRecentGit(cwd: string): Promise<void> {
  const { PATH = '' } = process.env;
  if (PATH === soundPath) return;
  const [version = 'unknown', major = '0', minor = '0'] =
    /(\d+)\.(\d+)[.\d]*/.exec(await gitText(cwd, ['--version'])) ?? [];
  const lead = Number(major) - OLDEST_GIT.major;
  if (lead < 0 || (lead === 0 && Number(minor) < OLDEST_GIT.minor)) {
    throw new KumikiError('git', {
      problem: `git ${version} is too old`,
      fix: `install ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later`,
    });
  }
  soundPath = PATH;
}
