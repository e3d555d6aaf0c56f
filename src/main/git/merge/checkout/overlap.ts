import { readdir } from 'node:fs/promises';
import { parentsOf, rawPath, shown } from '../../names';
import { entryAt } from '../../paths';
import { GITLINK, hiddenEdits, readIndex, readStatus } from '../../read/status';
import { changesBetween } from '../../read/changes';
import { findCarried, type Carried } from './carried';

export interface Overlap {
  /** The user's files that the changes would overwrite or bring back. */
  inTheWay: string[];
  /** How many other files are uncommitted. */
  untouched: number;
  /** The user's changes that the move takes over. They may be overwritten, as a commit holds them. */
  carried: Carried[];
}

/** git's own check is not enough: it silently overwrites an ignored file, or a whole ignored folder. */
export async function findOverlap(
  checkout: string,
  from: string,
  to: string,
  snapshot?: string,
): Promise<Overlap> {
  const changes = await changesBetween(checkout, from, to);
  const carried = await findCarried(checkout, changes, snapshot);
  const isKept = new Set(carried.map(({ name }) => name));
  const [status, index] = await Promise.all([readStatus(checkout), readIndex(checkout)]);
  const changed = new Map(changes.map((change) => [change.name, change]));
  const added = changes.filter(
    ({ before, after }) => after && (!before || before.mode === GITLINK),
  );
  const addedFolders = new Set(added.flatMap(({ name }) => parentsOf(name)));
  const collides = (name: string): boolean =>
    changed.has(name) ||
    addedFolders.has(name) ||
    parentsOf(name).some((parent) => changed.get(parent)?.after);

  // A submodule that is merely checked out at another commit is left alone, as git leaves it.
  const edited = status.changed.filter(
    ({ name, record }) => !record.startsWith('1 .M S') && !isKept.has(name),
  );
  const inTheWay = new Set([
    ...edited.map(({ name }) => name).filter(collides),
    ...(await hiddenEdits(
      checkout,
      index.filter(({ name }) => changed.has(name)),
    )),
  ]);

  const goes = (name: string): boolean =>
    changed.get(name)?.before !== undefined || isKept.has(name);
  for (const { name, before, after } of added) {
    if (before && after?.mode === GITLINK) continue;
    for (const found of await occupants(checkout, name, goes)) inTheWay.add(found);
  }
  const uncommitted = [...status.changed.map(({ name }) => name), ...status.untracked];
  return {
    inTheWay: [...inTheWay].map(shown).sort(),
    untouched: uncommitted.filter((name) => !inTheWay.has(name) && !isKept.has(name)).length,
    carried,
  };
}

/** What is at `name`, or stands where a folder above it must be, and is not a tracked file that goes. */
async function occupants(
  checkout: string,
  name: string,
  goes: (name: string) => boolean,
): Promise<string[]> {
  for (const parent of parentsOf(name)) {
    const entry = await entryAt(rawPath(checkout, parent));
    if (!entry) return [];
    if (!entry.isDirectory()) return goes(parent) ? [] : [parent];
  }
  const firstStray = async (path: string): Promise<string[]> => {
    const entry = await entryAt(rawPath(checkout, path));
    if (!entry?.isDirectory()) return !entry || goes(path) ? [] : [path];
    for (const child of await readdir(rawPath(checkout, path), 'latin1')) {
      const found = await firstStray(`${path}/${child}`);
      if (found.length > 0) return found;
    }
    return [];
  };
  return firstStray(name);
}
