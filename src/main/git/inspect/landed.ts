import { join } from 'node:path';
import { writeText } from '../../store/files';
import { withTempFolder } from '../paths';
import { configFlags, git, gitLines, gitRawFields } from '../run';
import type { Repository } from '../repository';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  time: number;
  subject: string;
}

/** Past these the answer is no, which errs toward keeping. */
const CANDIDATES = 2000;
const TRIES = 40;
const FILES = 200;

/**
 * Whether the work of `own`, a tip and those of its ancestors that no lasting ref holds, is in the
 * history of `holders` in another form, as after a squash or a rebase. It is if merging the tip into
 * some commit there changes nothing. The newest alone would not do: the same lines may have changed
 * again since.
 */
export function hasLanded(repo: Repository, own: Commit[], holders: string[]): Promise<boolean> {
  return withTrialMerges(repo, async (merge) => {
    const [tip] = own;
    const ids = new Set(own.map(({ id }) => id));
    const fork = own.flatMap(({ parents }) => parents).find((parent) => !ids.has(parent));
    if (!tip || !fork) return false;
    if (await areAutomatic(own, merge)) return true;

    const names = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', fork, tip.id];
    const files = await gitRawFields(repo.root, names);
    // Work that was committed and then taken out again would pass any merge, yet exists only here.
    if (files.length === 0) return false;
    for (const { id, tree } of await commitsTouching(repo, files, tip, holders)) {
      if ((await merge([id, tip.id])) === tree) return true;
    }
    return false;
  });
}

/** The tree of a merge, unless it has conflicts. */
type TrialMerge = (commits: string[]) => Promise<string | undefined>;

/** Looking must leave nothing in the repository, so the merges' objects go elsewhere. */
export async function withTrialMerges<T>(
  repo: Repository,
  use: (merge: TrialMerge) => Promise<T>,
): Promise<T> {
  const flags = configFlags(await noMergeDrivers(repo));
  return withTempFolder(async (objects) => {
    await writeText(join(objects, 'info', 'alternates'), `${join(repo.commonDir, 'objects')}\n`);
    return use(async (commits) => {
      const { exitCode, stdout } = await git(
        repo.root,
        [...flags, 'merge-tree', '--write-tree', '--no-messages', ...commits],
        { env: { GIT_OBJECT_DIRECTORY: objects }, ok: [1, 128] },
      );
      return exitCode === 0 ? stdout.trim() : undefined;
    });
  });
}

/** Merges that git can make again, such as those a landing tried, hold no work of their own. */
async function areAutomatic(commits: Commit[], merge: TrialMerge): Promise<boolean> {
  if (commits.length > TRIES || commits.some(({ parents }) => parents.length !== 2)) return false;
  for (const { parents, tree } of commits) if ((await merge(parents)) !== tree) return false;
  return true;
}

/** The likeliest first: those made just after the tip, then the newest of all. */
async function commitsTouching(
  repo: Repository,
  files: string[],
  tip: Commit,
  holders: string[],
): Promise<{ id: string; tree: string }[]> {
  const paths = files.filter((name) => !/[\r\n]/.test(name)).slice(0, FILES);
  const input = Buffer.from([...holders, `^${tip.id}`, '--', ...paths, ''].join('\n'), 'latin1');
  const format = ['--no-commit-header', '--format=%H %T %ct', `--max-count=${CANDIDATES}`];
  const args = ['--literal-pathspecs', 'rev-list', '--full-history', ...format, '--stdin'];
  const commits = (await gitLines(repo.root, args, { input })).map((line) => {
    const [id = '', tree = '', time] = line.split(' ');
    return { id, tree, time: Number(time) };
  });
  const later = commits.filter(({ time }) => time >= tip.time).reverse();
  return [...new Set([...later.slice(0, TRIES - 5), ...commits.slice(0, 5)])];
}

/** A driver such as `merge=ours` drops the tip's side, which would look like having it already. */
async function noMergeDrivers(repo: Repository): Promise<string[]> {
  const args = ['config', '--name-only', '--get-regexp', '^merge\\..*\\.driver$'];
  return (await gitLines(repo.root, args, { ok: [1] })).map((key) => `${key}=false`);
}
