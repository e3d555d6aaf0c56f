/**
 * The user's uncommitted changes that a team started from are in its branch. Where they are still
 * what they were, a merge takes them over, and its undo gives them back.
 */
import { commitTree } from '../../commit/commit-all';
import { rawPath } from '../../names';
import { entryAt, filterAsync } from '../../paths';
import { gitLines } from '../../run';
import { STARTING_CHANGES } from '../../commit/snapshot';
import {
  differingFrom,
  GITLINK,
  indexRecord,
  readIndex,
  removalRecord,
  type FileEntry,
} from '../../read/status';
import { changesBetween, type Change } from '../../read/changes';
import { treeWith } from '../../read/tree';

export interface Carried {
  name: string;
  /** None if the user had deleted it. */
  entry?: FileEntry;
  staged: boolean;
}

/** The newest snapshot of such changes that `tip` has and `base` lacks. */
export async function startingChanges(
  cwd: string,
  base: string,
  tip: string,
): Promise<string | undefined> {
  const grep = ['--basic-regexp', `--grep=^${STARTING_CHANGES}$`];
  return (
    await gitLines(cwd, ['rev-list', '-1', '--no-merges', ...grep, tip, `^${base}`, '--'])
  )[0];
}

/** Among `changes`, the files that the checkout has just as `snapshot` does, and not as its HEAD. */
export async function findCarried(
  checkout: string,
  changes: Change[],
  snapshot: string | undefined,
): Promise<Carried[]> {
  if (!snapshot) return [];
  const inHead = new Map(changes.map(({ name, before }) => [name, before]));
  const [own, index] = await Promise.all([
    changesBetween(checkout, `${snapshot}^`, snapshot),
    readIndex(checkout),
  ]);
  const inIndex = new Map(index.map((entry) => [entry.name, entry]));
  const candidates = own.flatMap(({ name, before, after: entry }): Carried[] => {
    const [head, indexed] = [inHead.get(name), inIndex.get(name)];
    const isLink = [before, entry].some((one) => one?.mode === GITLINK);
    if (!inHead.has(name) || isLink || indexed?.hidden || isSame(head, entry)) return [];
    const staged = isSame(indexed, entry);
    // A third version in the index exists nowhere else.
    return staged || isSame(indexed, head) ? [{ name, entry, staged }] : [];
  });
  const differing = new Set(
    await differingFrom(
      checkout,
      candidates.flatMap(({ entry }) => entry ?? []),
    ),
  );
  return filterAsync(candidates, async ({ name, entry }) =>
    entry ? !differing.has(name) : !(await entryAt(rawPath(checkout, name))),
  );
}

/** A commit of `head` with the carried files as they are. Its parent has them as they are staged. */
export async function recordCarried(cwd: string, head: string, all: Carried[]): Promise<string> {
  const commitWith = async (
    carried: Carried[],
    parent: string,
    message: string,
  ): Promise<string> => {
    const records = carried.map(({ name, entry }) =>
      entry ? indexRecord(entry) : removalRecord(name, head),
    );
    const tree = await treeWith(cwd, head, records);
    return commitTree(cwd, { tree, parents: [parent], message });
  };
  const staged = all.filter((one) => one.staged);
  const index = await commitWith(staged, head, 'Staged before a merge');
  return commitWith(all, index, 'Uncommitted before a merge');
}

/** Keeps that commit from `git gc` for as long as the merge can be undone. */
export const carriedRef = (commit: string): string => `refs/kumiki/carried/${commit}`;

const isSame = (a?: FileEntry, b?: FileEntry): boolean => a?.id === b?.id && a?.mode === b?.mode;
