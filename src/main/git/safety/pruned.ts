/** Mends a worktree whose newest objects `git gc --prune=now` took. Its files still hold the work. */
import { rawInput } from '../names';
import { git, gitLines, gitRawFields, gitText } from '../run';
import { GITLINK, indexRecord, removalRecord, type FileEntry } from '../read/status';
import { changesIn, type Change } from '../read/changes';

/** Whether the repository has every object of `commit`, given that it has those of `sound`. */
export async function isWhole(cwd: string, commit: string, ...sound: string[]): Promise<boolean> {
  const flags = ['--objects', '--quiet', '--missing=allow-promisor'];
  // With that last flag, newer git passes over a commit that is itself missing, unless it must peel it.
  const args = ['rev-list', ...flags, `${commit}^{commit}`, '--not', ...sound, '--'];
  return (await git(cwd, args, { ok: [128] })).exitCode === 0;
}

export async function missingAmong(cwd: string, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const input = `${ids.join('\n')}\n`;
  const lines = await gitLines(cwd, ['cat-file', '--batch-check=%(objectname)', '--buffer'], {
    input,
  });
  return new Set(lines.flatMap((line) => /^(\w+) missing$/.exec(line)?.[1] ?? []));
}

/** Takes HEAD back to its last whole commit, and stages anew what the index has lost. */
export async function mendPruned(path: string, sound: string): Promise<void> {
  const ref = (await gitText(path, ['symbolic-ref', '--quiet', 'HEAD'], { ok: [1] })) || 'HEAD';
  const now = await gitText(path, ['rev-parse', '--quiet', '--verify', ref], { ok: [1] });
  if (now && !(await isWhole(path, now, sound))) {
    const whole = await lastWhole(path, ref, sound);
    if (whole) await rewindRef(path, ref, whole);
  }
  if (now) await restageMissing(path);
}

/** Entry by entry, as git lists no reflog of a ref that is broken. */
async function lastWhole(path: string, ref: string, sound: string): Promise<string | undefined> {
  for (let back = 1; ; back++) {
    const args = ['rev-parse', '--quiet', '--verify', `${ref}@{${back}}`];
    const commit = await gitText(path, args, { ok: [1, 128] });
    if (!commit) return undefined;
    if (await isWhole(path, commit, sound)) return commit;
  }
}

/** Moves `ref` from a commit that is not whole, and leaves no trace of that for `git fsck`. */
export async function rewindRef(path: string, ref: string, commit: string): Promise<void> {
  await git(path, ['update-ref', '--no-deref', '-m', 'kumiki: objects were pruned', ref, commit]);
  const flags = ['--stale-fix', '--expire=never', '--expire-unreachable=never'];
  // A ref may have no reflog.
  await git(path, ['reflog', 'expire', ...flags, ...new Set([ref, 'HEAD'])], { ok: [1, 255] });
}

/** The index entries that differ from HEAD, conflicts aside. */
async function staged(path: string): Promise<Change[]> {
  const args = ['diff-index', '--cached', '-z', '--no-renames', '--diff-filter=u', 'HEAD', '--'];
  return changesIn(await gitRawFields(path, args));
}

async function lostAmong(path: string, changes: Change[]): Promise<FileEntry[]> {
  const files = changes.flatMap(({ after }) => (after && after.mode !== GITLINK ? after : []));
  const missing = await missingAmong(
    path,
    files.map(({ id }) => id),
  );
  return files.filter(({ id }) => missing.has(id));
}

export async function isIndexWhole(path: string): Promise<boolean> {
  return (await lostAmong(path, await staged(path))).length === 0;
}

export async function restageMissing(path: string): Promise<void> {
  const changes = await staged(path);
  if (changes.length === 0) return;
  const records = changes.map(({ name, before, after }) =>
    after ? indexRecord(after) : removalRecord(name, before?.id ?? ''),
  );
  // Entered anew, an entry has no cached time, and the trees above it are no longer taken on trust.
  await git(path, ['update-index', '-z', '--index-info'], { input: rawInput(records) });
  await git(path, ['update-index', '--remove', '-z', '--stdin'], {
    input: rawInput((await lostAmong(path, changes)).map(({ name }) => name)),
  });
}
