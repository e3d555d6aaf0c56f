import { join } from 'node:path';
import { writeText } from '../../store/files';
import { withTempFolder } from '../paths';
import { changesBetween, type Change } from '../read/changes';
import { commitsTouching, type Commit } from '../read/log';
import { configFlags, git, gitLines } from '../run';
import type { Repository } from '../repository';

/** Past these the answer is no, which errs toward keeping. */
const CANDIDATES = 2000;
const TRIES = 40;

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

    const changes = await changesBetween(repo.root, fork, tip.id);
    // Work that was committed and then taken out again would pass any merge, yet exists only here.
    if (changes.length === 0) return false;
    for (const { id, tree } of await candidatesFor(repo, changes, tip, holders)) {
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
async function candidatesFor(
  { root }: Repository,
  changes: Change[],
  tip: Commit,
  holders: string[],
): Promise<Commit[]> {
  const revisions = [...holders, `^${tip.id}`];
  const commits = await commitsTouching(root, revisions, changes, `--max-count=${CANDIDATES}`);
  const later = commits.filter(({ committedAt }) => committedAt >= tip.committedAt).reverse();
  return [...new Set([...later.slice(0, TRIES - 5), ...commits.slice(0, 5)])];
}

/** A driver such as `merge=ours` drops the tip's side, which would look like having it already. */
async function noMergeDrivers(repo: Repository): Promise<string[]> {
  const args = ['config', '--name-only', '--get-regexp', '^merge\\..*\\.driver$'];
  return (await gitLines(repo.root, args, { ok: [1] })).map((key) => `${key}=false`);
}
