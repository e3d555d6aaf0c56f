import { join } from 'node:path';
import { adminNamedBy, commonDirNamedBy } from '../worktree/admin';
import { unstageIncluded } from '../worktree/fill';
import { writeBesideGc } from '../safety/gc';
import { knownTree, noteMade } from '../made-commits';
import { lineIn } from '../paths';
import { isWhole, restageMissing, rewindRef } from '../safety/pruned';
import { git, gitLines, gitText } from '../run';
import { stageAll } from './stage-all';

/** Variables that give git an author and a committer. */
export type Identity = Record<string, string>;

export const KUMIKI_IDENTITY: Identity = {
  GIT_AUTHOR_NAME: 'Kumiki',
  GIT_AUTHOR_EMAIL: 'kumiki@localhost',
  GIT_COMMITTER_NAME: 'Kumiki',
  GIT_COMMITTER_EMAIL: 'kumiki@localhost',
};

export async function hasIdentity(cwd: string): Promise<boolean> {
  const known = async (role: string): Promise<boolean> =>
    (await git(cwd, ['var', `GIT_${role}_IDENT`], { ok: [128] })).exitCode === 0;
  return (await Promise.all([known('AUTHOR'), known('COMMITTER')])).every(Boolean);
}

/** Nothing where the user has an identity, so that theirs is used. */
export async function identityFor(cwd: string): Promise<Identity> {
  return (await hasIdentity(cwd)) ? {} : KUMIKI_IDENTITY;
}

interface CommitSpec {
  tree: string;
  parents: string[];
  message: string;
  /** By default, Kumiki's own. */
  identity?: Identity;
}

/** An unsigned commit that runs no hook and moves no ref. */
export async function commitTree(cwd: string, spec: CommitSpec): Promise<string> {
  const parents = spec.parents.flatMap((parent) => ['-p', parent]);
  const commit = await gitText(cwd, ['commit-tree', '--no-gpg-sign', ...parents, spec.tree], {
    input: `${spec.message.replaceAll('\0', '')}\n`,
    env: spec.identity ?? KUMIKI_IDENTITY,
  });
  noteMade(commit, spec.tree, spec.parents);
  return commit;
}

export interface Head {
  commit: string;
  tree: string;
  /** The full name of its branch, or `HEAD` when detached. */
  ref: string;
}

export async function readHead(cwd: string): Promise<Head> {
  const args = ['rev-parse', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD'];
  const [commit = '', tree = '', ref = ''] = await gitLines(cwd, args);
  return { commit, tree, ref };
}

/** The other side of the merge that a linked worktree is in the middle of. */
export async function mergeHead(cwd: string): Promise<string | undefined> {
  return (await lineIn(join(await adminNamedBy(cwd), 'MERGE_HEAD')))?.split('\n')[0];
}

/**
 * Commits everything in a linked worktree, and concludes a merge. It moves `ref` alone, never the
 * branch that HEAD happens to name: an agent can point HEAD at any of the user's. With `HEAD` as
 * the ref, the worktree ends detached.
 */
export async function commitAll(
  cwd: string,
  {
    head,
    ref,
    message,
    identity,
    except,
    links,
  }: {
    head: Pick<Head, 'commit' | 'ref'>;
    ref: string;
    except?: string[];
    links?: string[];
  } & Omit<CommitSpec, 'tree' | 'parents'>,
): Promise<string> {
  const merging = await mergeHead(cwd);
  const parents = merging ? [head.commit, merging] : [head.commit];
  let written: string | undefined;
  const commonDir = await commonDirNamedBy(cwd);
  // A branch moves from outside: in the worktree's reflog, a commit that landed as another would look lost.
  const env: Record<string, string> = ref === 'HEAD' ? {} : { GIT_DIR: commonDir };
  const result = await writeBesideGc(commonDir, {
    write: async () => {
      await stageAll(cwd, { except, links });
      await unstageIncluded(cwd);
      const [tree, before] = await Promise.all([
        gitText(cwd, ['write-tree']),
        knownTree(head.commit) ?? gitText(cwd, ['rev-parse', `${head.commit}^{tree}`]),
      ]);
      const commit =
        tree === before && !merging
          ? head.commit
          : await commitTree(cwd, { tree, parents, message, identity });
      if (commit !== head.commit || ref !== head.ref) {
        const update = ['update-ref', '--no-deref', '-m', 'kumiki: commit'];
        await git(cwd, [...update, ref, commit, head.commit], { env });
      }
      return (written = commit);
    },
    survived: (commit) => isWhole(cwd, commit, ...parents),
    undo: async () => {
      if (written) await rewindRef(cwd, ref, head.commit);
      written = undefined;
      await restageMissing(cwd);
    },
  });
  if (merging) await git(cwd, ['merge', '--quit']);
  return result;
}
