import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { commitTree, KUMIKI_IDENTITY, readHead, type Identity } from './commit-all';
import { unstageIncluded } from './furnish';
import { entryAt, withTempFolder } from './paths';
import { gitText } from './run';
import { stageAll } from './stage-all';

/**
 * A commit of everything in a checkout that is not ignored, on top of HEAD; HEAD itself if nothing
 * differs. The files, the index and the refs stay as they are.
 */
export function snapshotWorktree(
  cwd: string,
  message = 'Snapshot of uncommitted work',
  identity: Identity = KUMIKI_IDENTITY,
): Promise<string> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const [head, index] = await Promise.all([
      readHead(cwd),
      gitText(cwd, ['rev-parse', '--path-format=absolute', '--git-path', 'index']),
    ]);
    // A copy saves hashing every file. It keeps its time, by which git spots same-second edits.
    await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true, dereference: true });

    await stageAll(cwd, { env, settings: ['core.splitIndex=false'] });
    if ((await entryAt(join(cwd, '.git')))?.isFile()) await unstageIncluded(cwd, env);
    const tree = await gitText(cwd, ['write-tree'], { env });
    if (tree === head.tree) return head.commit;
    return commitTree(cwd, { tree, parents: [head.commit], message, identity });
  });
}
