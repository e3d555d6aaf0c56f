import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../store/errors';
import { knownFork } from './made-commits';
import { lineIn } from './paths';
import { hasReftable } from './reftable';
import type { Repository } from './repository';
import { git, gitLines, gitText } from './run';

export interface Branch {
  name: string;
  commit: string;
}

const HEADS = 'refs/heads/';

export const branchRef = (name: string): string => HEADS + name;

/** The branch that a full ref names, if it names one. */
export function branchName(ref: string | undefined): string | undefined {
  return ref?.startsWith(HEADS) ? ref.slice(HEADS.length) : undefined;
}

export async function resolveCommit(cwd: string, ref: string): Promise<string | undefined> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${ref}^{commit}`];
  const id = await gitText(cwd, args, { ok: [1] });
  return /^[0-9a-f]+$/.test(id) ? id : undefined;
}

/** Only a branch's exact name counts, not `main~1`. */
export async function exactBranch(cwd: string, name: string): Promise<string | undefined> {
  return /[~^:]|@\{/.test(name) ? undefined : resolveCommit(cwd, branchRef(name));
}

/** For a name that a person gave: a branch wins over a tag of the same name. */
export async function resolveNamed(cwd: string, name: string): Promise<string | undefined> {
  return (await exactBranch(cwd, name)) ?? resolveCommit(cwd, name);
}

/** Starting git takes milliseconds, and a branch that has moved lately is a plain file. */
export async function branchTip(
  { root, commonDir }: Repository,
  name: string,
): Promise<string | undefined> {
  const loose = await lineIn(join(commonDir, branchRef(name)));
  if (loose && /^[0-9a-f]{40,}$/.test(loose)) return loose;
  return loose === undefined && !(await mayBePacked(commonDir, name))
    ? undefined
    : resolveCommit(root, branchRef(name));
}

/** git packs a ref before it removes its file, so this is to be asked second. */
async function mayBePacked(commonDir: string, name: string): Promise<boolean> {
  const [packed, isInTables] = await Promise.all([
    unlessMissing(readFile(join(commonDir, 'packed-refs'))),
    hasReftable(commonDir),
  ]);
  return isInTables || (packed?.includes(` ${branchRef(name)}\n`) ?? false);
}

/** Undefined when HEAD is detached. */
export async function currentBranch(cwd: string): Promise<string | undefined> {
  return branchName(await gitText(cwd, ['symbolic-ref', '--quiet', 'HEAD'], { ok: [1] }));
}

/** Whether `b` holds `a`. A commit is its own ancestor. */
export async function isAncestor(cwd: string, a: string, b: string): Promise<boolean> {
  const args = ['merge-base', '--is-ancestor', '--end-of-options', a, b];
  return (await git(cwd, args, { ok: [1] })).exitCode === 0;
}

/** Whether `tip` holds a commit that may have been collected, or never fetched. */
export async function holdsCommit(cwd: string, tip: string, commit: string): Promise<boolean> {
  return (await resolveCommit(cwd, commit)) !== undefined && isAncestor(cwd, commit, tip);
}

/** Undefined when the two share no history. */
export async function mergeBase(cwd: string, a: string, b: string): Promise<string | undefined> {
  const args = ['merge-base', '--end-of-options', a, b];
  return knownFork(a, b)?.fork ?? ((await gitText(cwd, args, { ok: [1] })) || undefined);
}

/** Moves a ref if it is still at `from`, or makes it if `from` is null. False if it was not. */
export async function moveRef(
  cwd: string,
  fullRef: string,
  to: string,
  from: string | null,
  reason = 'kumiki',
): Promise<boolean> {
  try {
    await git(cwd, ['update-ref', '-m', reason, '--', fullRef, to, from ?? '']);
    return true;
  } catch (error) {
    // git has one exit code for a lost race and for a fault, such as a lock or a full disk.
    if (((await resolveCommit(cwd, fullRef)) ?? null) !== from) return false;
    throw error;
  }
}

/**
 * Makes, moves and deletes branches with one write. With no `from` a branch is made, and with no `to`
 * deleted. One that is not at its `from` stays as it is.
 */
export async function moveBranches(
  cwd: string,
  moves: { name: string; from?: string; to?: string }[],
): Promise<void> {
  if (moves.length === 0) return;
  const now = new Map((await listBranches(cwd)).map(({ name, commit }) => [name, commit]));
  const lines = moves
    .filter(({ name, from }) => now.get(name) === from)
    .map(({ name, from, to }) => {
      const words = !to ? ['delete', from] : from ? ['update', to, from] : ['create', to];
      return `${words[0]} ${branchRef(name)} ${words.slice(1).join(' ')}`;
    });
  await updateRefs(cwd, lines, { reason: 'rebuild' });
}

/** Runs these lines of `update-ref --stdin`, all or none. False if it ends with a code of `ok`. */
export async function updateRefs(
  cwd: string,
  lines: string[],
  { reason, ok }: { reason?: string; ok?: number[] } = {},
): Promise<boolean> {
  if (lines.length === 0) return true;
  const args = ['update-ref', ...(reason ? ['-m', `kumiki: ${reason}`] : []), '--stdin'];
  return (await git(cwd, args, { input: `${lines.join('\n')}\n`, ok })).exitCode === 0;
}

export async function deleteRefsIn(cwd: string, folder: string): Promise<void> {
  const { bytes } = await git(cwd, ['for-each-ref', '--format=delete %(refname)', folder]);
  if (bytes.length > 0) await git(cwd, ['update-ref', '--stdin'], { input: bytes });
}

/** Points a ref at `to`, wherever it was. */
export async function setRef(cwd: string, fullRef: string, to: string): Promise<void> {
  await git(cwd, ['update-ref', '--', fullRef, to]);
}

/** With `at`, a ref that has moved since stays, and the answer is false. */
export async function deleteRef(cwd: string, fullRef: string, at?: string): Promise<boolean> {
  try {
    await git(cwd, ['update-ref', '-d', '--', fullRef, ...(at ? [at] : [])]);
    return true;
  } catch (error) {
    if (!at || (await resolveCommit(cwd, fullRef)) === at) throw error;
    return false;
  }
}

/** The branches under `prefix` that have commits which `branch` lacks. */
export function unmergedBranches(cwd: string, prefix: string, branch: string): Promise<string[]> {
  const flags = ['--format=%(refname:lstrip=2)', `--no-merged=${branchRef(branch)}`];
  return gitLines(cwd, ['for-each-ref', ...flags, branchRef(prefix)]);
}

export interface Ref {
  ref: string;
  id: string;
  /** What a symbolic ref points to. Empty for any other. */
  target: string;
}

/** The refs in these folders. */
export async function readRefs(
  cwd: string,
  folders: string[],
  env?: Record<string, string>,
): Promise<Ref[]> {
  const args = ['for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...folders];
  return (await gitLines(cwd, args, { env })).map((line) => {
    const [id = '', ref = '', target = ''] = line.split(' ');
    return { id, ref, target };
  });
}

export async function listBranches(cwd: string, prefix = ''): Promise<Branch[]> {
  const folder = branchRef(prefix.slice(0, prefix.lastIndexOf('/') + 1));
  return (await readRefs(cwd, [folder]))
    .map(({ ref, id }) => ({ name: branchName(ref) ?? '', commit: id }))
    .filter(({ name }) => name.startsWith(prefix));
}

/** Undefined if the commit or the branch does not exist. */
export async function countDistance(
  cwd: string,
  commit: string,
  branch: string,
): Promise<{ ahead: number; behind: number } | undefined> {
  const args = ['rev-list', '--left-right', '--count', `${commit}...${branchRef(branch)}`, '--'];
  const [ahead, behind] = (await gitText(cwd, args, { ok: [128] })).split('\t');
  return behind === undefined ? undefined : { ahead: Number(ahead), behind: Number(behind) };
}
