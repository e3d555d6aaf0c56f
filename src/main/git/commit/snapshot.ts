import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { commitTree, mergeHead, readHead, type Identity } from './commit-all';
import { unstageIncluded } from '../worktree/fill';
import type { Leftover } from './leftover-kinds';
import { findLeftovers, unstage } from './leftovers';
import { entryAt, withTempFolder } from '../paths';
import { writeBesideGc } from '../safety/gc';
import { isWhole, rewindRef } from '../safety/pruned';
import { git, gitText } from '../run';
import { commonDirNamedBy } from '../worktree/admin';
import { stageAll } from './stage-all';

/** The message of the commit that `--include-changes` makes. A merge knows that commit by it. */
export const STARTING_CHANGES = 'Uncommitted changes that the team started from';

/**
 * A commit of the work in a checkout, on top of HEAD; HEAD itself if nothing differs. Ignored files
 * and leftovers are no part of it. The files, the index and the refs stay as they are.
 */
export async function snapshotWorktree(cwd: string): Promise<string> {
  const merging = (await entryAt(join(cwd, '.git')))?.isFile() && (await mergeHead(cwd));
  const leftovers = await findLeftovers(cwd, merging ? ['HEAD', merging] : ['HEAD']);
  return snapshotWithout(cwd, leftovers);
}

/** The same, for a caller that says what to leave out. */
export function snapshotWithout(
  cwd: string,
  leftovers: Leftover[],
  message = 'Snapshot of uncommitted work',
  identity?: Identity,
): Promise<string> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const [head, index] = await Promise.all([
      readHead(cwd),
      gitText(cwd, ['rev-parse', '--path-format=absolute', '--git-path', 'index']),
    ]);
    // A copy saves hashing every file. It keeps its time, by which git spots same-second edits.
    await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true, dereference: true });

    await unstage(cwd, leftovers, head.commit, env);
    const except = leftovers.map(({ name }) => name);
    await stageAll(cwd, { env, except, settings: ['core.splitIndex=false'] });
    if ((await entryAt(join(cwd, '.git')))?.isFile()) await unstageIncluded(cwd, env);
    const tree = await gitText(cwd, ['write-tree'], { env });
    if (tree === head.tree) return head.commit;
    return commitTree(cwd, { tree, parents: [head.commit], message, identity });
  });
}

/** Keeps a linked worktree's files under `ref`, whose reflog keeps the earlier snapshots. */
export async function keepSnapshot(
  path: string,
  { ref, message, identity }: { ref: string; message: string; identity: Identity },
): Promise<void> {
  await writeBesideGc(await commonDirNamedBy(path), {
    write: async () => {
      const snapshot = await snapshotWithout(path, [], message);
      await git(path, ['update-ref', '--create-reflog', ref, snapshot], { env: identity });
      return snapshot;
    },
    survived: (snapshot) => isWhole(path, snapshot, 'HEAD'),
    undo: () => rewindRef(path, ref, 'HEAD'),
  });
}
