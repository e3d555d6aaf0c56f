/** Replays changes on another commit, as a rebase does, with no checkout. */
import { mergeTree } from '../merge-tree';
import { parentsOf } from '../names';
import { changesBetween, type Change } from '../read/changes';
import { withParent } from '../read/history';
import type { CommitRange } from '../read/rewritten';
import { writeCommits, type NewCommit } from './write-commits';

/** What lies between two commits, and the one commit that it is to become. */
export interface Patch extends CommitRange, NewCommit {
  /** `to` is the older of the two, so it is always merged, and never kept as it is. */
  isRevert?: boolean;
}

/** Raw names of files, with the folders that they lie in. */
export class PathSet {
  readonly #files = new Set<string>();
  readonly #folders = new Set<string>();

  constructor(changes: Pick<Change, 'name'>[] = []) {
    this.add(changes);
  }

  add(changes: Pick<Change, 'name'>[]): void {
    for (const { name } of changes) {
      this.#files.add(name);
      for (const folder of parentsOf(name)) this.#folders.add(folder);
    }
  }

  /** Also where a file has the name of a folder. */
  meets(changes: Pick<Change, 'name'>[]): boolean {
    return changes.some(
      ({ name }) =>
        this.#files.has(name) ||
        this.#folders.has(name) ||
        parentsOf(name).some((folder) => this.#files.has(folder)),
    );
  }
}

interface Replay<P> {
  /** Each but a revert starts where the one before it ends. */
  patches: P[];
  onto: string;
  /** How `onto` differs from where the first of those starts. */
  differing: Change[];
  committer: string;
  /** Asked just before each, so a conflict can change the answer for those after it. */
  leavesOut: (patch: P) => boolean;
  /** That patch is then left out. */
  onConflict: (patch: P, files: string[]) => void;
}

/**
 * Gives the new place of each patch that it kept, in order. Only a patch that meets a file in which
 * the two lines differ needs a merge. All between such are written at once, which is what makes a
 * long line fast.
 */
export async function replay<P extends Patch>(
  cwd: string,
  { patches, onto, committer, leavesOut, onConflict, ...rest }: Replay<P>,
): Promise<{ tip: string; places: Map<P, CommitRange> }> {
  const differing = new PathSet(rest.differing);
  const places = new Map<P, CommitRange>();
  let tip = onto;
  const unwritten: { patch: P; changes: Change[] }[] = [];
  const write = async (): Promise<void> => {
    const batch = unwritten.splice(0);
    const commits = batch.map(({ patch, changes }) => ({ ...patch, changes }));
    const ids = await writeCommits(cwd, tip, commits, committer);
    for (const [at, { patch }] of batch.entries()) {
      const to = ids[at] ?? '';
      places.set(patch, { from: tip, to });
      tip = to;
    }
  };

  for (const patch of patches) {
    const { from, to, changes, isRevert } = patch;
    if (leavesOut(patch)) {
      differing.add(changes);
    } else if (!isRevert && from === tip && unwritten.length === 0) {
      places.set(patch, { from, to });
      tip = to;
    } else if (!isRevert && !differing.meets(changes)) {
      unwritten.push({ patch, changes });
    } else {
      await write();
      const [ours, theirs] = await Promise.all([
        withParent(cwd, tip, from),
        isRevert ? withParent(cwd, to, from) : to,
      ]);
      const { tree, conflicts } = await mergeTree(cwd, ours, theirs);
      const merged = conflicts.length === 0 ? await changesBetween(cwd, tip, tree) : undefined;
      differing.add([...changes, ...(merged ?? [])]);
      if (merged) unwritten.push({ patch, changes: merged });
      else onConflict(patch, conflicts);
    }
  }
  await write();
  return { tip, places };
}
