import { KumikiError } from '../../../shared/errors';
import { adminNamedBy, commonDirNamedBy } from './admin';
import { namesIn } from '../../store/files';
import { mergeHead, readHead, type Identity } from '../commit/commit-all';
import { noteConflicts } from '../commit/conflict-notes';
import { textInput } from '../names';
import { writeBesideGc } from '../safety/gc';
import { isIndexWhole, isWhole, rewindRef } from '../safety/pruned';
import { git, gitFields } from '../run';

/** Uncommitted changes and untracked files, a record each. */
export function uncommitted(cwd: string): Promise<string[]> {
  const flags = ['--no-renames', '--untracked-files=normal', '--ignore-submodules=dirty'];
  return gitFields(cwd, ['status', '--porcelain', '-z', ...flags]);
}

/** Among those records, the files whose conflict is not resolved. */
export function unmergedAmong(records: string[]): string[] {
  return records.filter((one) => /^(U.|.U|AA|DD) /.test(one)).map((one) => one.slice(3));
}

/** The files that are neither tracked nor ignored. */
export function untracked(cwd: string, ...pathspecs: string[]): Promise<string[]> {
  return gitFields(cwd, ['ls-files', '-z', '--others', '--exclude-standard', '--', ...pathspecs]);
}

/** The files that a worktree has changed, committed or not, since it parted from `ref`. */
export async function touchedSince(cwd: string, ref: string): Promise<string[]> {
  const flags = ['-z', '--name-only', '--ignore-submodules=dirty', '--merge-base'];
  const lists = await Promise.all([
    gitFields(cwd, ['diff-index', ...flags, ref, '--']),
    untracked(cwd),
  ]);
  return lists.flat();
}

const CHECKOUT = ['checkout', '--quiet', '--no-recurse-submodules'];

export type CheckoutTarget = { detach: string } | { branch: string; createAt?: string };

function flagsFor(target: CheckoutTarget): string[] {
  if ('detach' in target) return ['--detach', target.detach];
  const { branch, createAt } = target;
  return createAt ? ['--no-track', '-b', branch, createAt] : ['--no-guess', branch];
}

export async function checkout(cwd: string, target: CheckoutTarget): Promise<void> {
  await git(cwd, [...CHECKOUT, ...flagsFor(target), '--']);
}

/** Shows `commit`, whatever was done to the tracked files. */
export async function forceCheckout(cwd: string, commit: string): Promise<void> {
  await git(cwd, [...CHECKOUT, '--force', '--detach', commit, '--']);
}

/** Lets go of the branch, and changes no file. */
export async function detachHead(cwd: string): Promise<void> {
  await git(cwd, ['update-ref', '--no-deref', 'HEAD', 'HEAD']);
}

export async function quitMerge(cwd: string): Promise<void> {
  await git(cwd, ['merge', '--quit']);
}

/** Ends a rebase where it stands. Its branch still holds the commits that it had not reached. */
export async function quitRebase(cwd: string): Promise<void> {
  const names = await namesIn(await adminNamedBy(cwd));
  if (names.some((name) => name.startsWith('rebase-'))) await git(cwd, ['rebase', '--quit']);
}

/** Drops every uncommitted change and untracked file. Ignored files stay. */
export async function discardChanges(cwd: string): Promise<void> {
  await git(cwd, ['reset', '--quiet', '--hard', '--no-recurse-submodules']);
  await git(cwd, ['clean', '--quiet', '--force', '-d']);
}

/**
 * Merges `commit`, which is called `what`, into a linked worktree's HEAD. With conflicts the merge
 * is left open, and each file that it names holds markers.
 */
export async function mergeInto(
  cwd: string,
  commit: string,
  what: string,
  identity: Identity,
): Promise<string[]> {
  const flags = [
    '--strategy=ort',
    '--ff',
    '--commit',
    '--no-squash',
    '--no-autostash',
    '--no-edit',
  ];
  const unsigned = ['--no-gpg-sign', '--no-verify-signatures'];
  const merge = ['merge', ...flags, ...unsigned, '-m', `Merge ${what}`, commit];
  const head = await readHead(cwd);
  const { exitCode, stderr } = await writeBesideGc(await commonDirNamedBy(cwd), {
    write: () => git(cwd, ['-c', 'rerere.enabled=false', ...merge], { ok: [1], env: identity }),
    survived: async () => (await isWhole(cwd, 'HEAD', head.commit, commit)) && isIndexWhole(cwd),
    // Nothing is uncommitted before a merge.
    undo: async () => {
      await rewindRef(cwd, head.ref, head.commit);
      await git(cwd, ['reset', '--quiet', '--hard', '--no-recurse-submodules']);
    },
  });
  if (exitCode === 0) return [];
  if (!(await mergeHead(cwd))) throw new KumikiError('git', `git merge failed: ${stderr.trim()}`);
  return noteConflicts(cwd, what);
}

/** Makes these files and their index entries as `commit` has them. One that it lacks is removed. */
export async function restoreFrom(cwd: string, commit: string, paths: string[]): Promise<void> {
  const flags = ['--staged', '--worktree', '--no-recurse-submodules', `--source=${commit}`];
  const from = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  await git(cwd, ['--literal-pathspecs', 'restore', ...flags, ...from], {
    input: textInput(paths),
  });
}
