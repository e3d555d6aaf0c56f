/** The steps of a restore. Each can be run again, so that recovery can simply repeat them. */
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { unlessMissing } from '../../store/errors';
import { exists, isInside, writeText } from '../../store/files';
import { adminFolders, adminNamedBy, checkoutsOf } from '../worktree/admin';
import { moduleFolders } from '../inspect/modules';
import { canonical, entryAt } from '../paths';
import { branchRef, listBranches, resolveCommit } from '../refs';
import { git, gitText } from '../run';
import type { Repository } from '../repository';
import { unpin } from './pins';
import { entryPath, filesOf, RECORD_FILE, reflogPath, type TrashRecord } from './record';

const RESTORED = 'kumiki: restore';

/** What has taken the place of the folder or the branch, if anything has. */
export async function obstacleTo(
  repo: Repository,
  record: TrashRecord,
): Promise<string | undefined> {
  const { path, branch, checkedOut } = record;
  if ((await exists(path)) || (await adminFolders(repo)).has(path)) {
    return `Something else is at ${path} now: move or remove it, then restore again.`;
  }
  if ((await canonical(path)) !== path) {
    return `A folder above ${path} has become a link: take it away, then restore again.`;
  }
  if (!branch) return undefined;
  for (const { name, commit } of await listBranches(repo.root)) {
    const inTheWay =
      name === branch
        ? commit !== checkedOut?.tip || (await checkoutsOf(repo, name)).length > 0
        : isInside(name, branch) || isInside(branch, name);
    if (inTheWay) return `There is a new branch ${name} now: rename it, then restore again.`;
  }
  return undefined;
}

export async function finishRestore(repo: Repository, record: TrashRecord): Promise<void> {
  await putBranchBack(repo, record);
  await putFolderBack(repo, record);
  await putAdminBack(repo, record);
  await dropEntry(repo, record.id);
}

async function putBranchBack(repo: Repository, record: TrashRecord): Promise<void> {
  const { id, branch, checkedOut } = record;
  if (!branch || !checkedOut) return;
  if (!(await resolveCommit(repo.root, branchRef(branch)))) {
    await git(repo.root, ['update-ref', '-m', RESTORED, branchRef(branch), checkedOut.tip, '']);
  }
  // A branch that the user made again has a reflog of its own, which stays.
  const log = reflogPath(repo, branch);
  const lines = (await unlessMissing(readFile(log, 'utf8')))?.trimEnd().split('\n') ?? [];
  if (!lines.every((line) => line.endsWith(RESTORED))) return;
  const saved = await unlessMissing(readFile(entryPath(repo, id, 'reflog')));
  if (!saved) return rm(log, { force: true });
  await writeText(log, saved);
}

async function putFolderBack(repo: Repository, record: TrashRecord): Promise<void> {
  const files = await filesOf(repo, record);
  if (!files) return;
  await mkdir(dirname(record.path), { recursive: true });
  await rename(files, record.path);
}

/** git reuses the names of admin folders. Under another name, whatever points to it must follow. */
async function putAdminBack(repo: Repository, record: TrashRecord): Promise<void> {
  const saved = entryPath(repo, record.id, 'admin');
  if (!(await exists(saved))) return;
  const original = join(repo.commonDir, 'worktrees', record.adminName);
  const admin = (await exists(original)) ? `${original}-${record.id}` : original;
  const hasPointer = (await entryAt(join(record.path, '.git')))?.isFile();
  if (hasPointer && (await adminNamedBy(record.path)) !== admin) {
    await repointSubmodules(record.path, saved, admin);
    await writeText(join(record.path, '.git'), `gitdir: ${admin}\n`);
  }
  await mkdir(dirname(admin), { recursive: true });
  await rename(saved, admin);
}

async function repointSubmodules(path: string, saved: string, admin: string): Promise<void> {
  for (const module of await moduleFolders(saved)) {
    const gitDir = join(admin, relative(saved, module));
    const args = ['config', '--file', join(module, 'config'), '--get', 'core.worktree'];
    const pointer = await canonical(
      resolve(gitDir, await gitText(path, args, { ok: [1] }), '.git'),
    );
    if (isInside(pointer, path) && (await entryAt(pointer))?.isFile()) {
      await writeText(pointer, `gitdir: ${relative(dirname(pointer), gitDir)}\n`);
    }
  }
}

/**
 * A branch that stayed may since have moved, or been checked out elsewhere. The files belong to
 * the commit that it was at, so HEAD is detached there. The answer says whether it was.
 */
export async function detachIfBranchLeft(repo: Repository, record: TrashRecord): Promise<boolean> {
  const { id, branch, checkedOut } = record;
  if (branch || !checkedOut) return false;
  const [now, checkouts] = await Promise.all([
    resolveCommit(repo.root, branchRef(checkedOut.name)),
    checkoutsOf(repo, checkedOut.name),
  ]);
  if (now === checkedOut.tip && checkouts.length === 0) return false;
  const admin = entryPath(repo, id, 'admin');
  const env = { GIT_DIR: admin, GIT_COMMON_DIR: repo.commonDir };
  if (!(await gitText(admin, ['symbolic-ref', '--quiet', 'HEAD'], { env, ok: [1] }))) return false;
  await git(admin, ['update-ref', '--no-deref', '-m', RESTORED, 'HEAD', checkedOut.tip], { env });
  return true;
}

/** Drops an entry that holds nothing any more. */
export async function dropEntry(repo: Repository, id: string): Promise<void> {
  await unpin(repo, id);
  await rm(entryPath(repo, id, RECORD_FILE), { force: true });
  await rm(entryPath(repo, id), { recursive: true, force: true });
}
