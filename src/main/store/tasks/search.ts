import { byId } from '../../../shared/graph';
import type { Task } from '../../../shared/task';
import { isTaskId, mayBePending } from './file';
import type { TaskIndex } from './cache';
import { mapLimited } from '../../lib/concurrency';

const SLICE = 64;

type Test = (task: Task) => boolean;

/**
 * The pending task with the lowest id that passes the test. A scan would do, but `kumiki task claim`
 * would then read every task: see docs/performance.md.
 */
export function lowestPending(index: TaskIndex, passes: Test): Promise<Task | undefined> {
  return index.live ? lowestKnown(index, passes) : lowestOnDisk(index, passes);
}

async function lowestKnown(index: TaskIndex, passes: Test): Promise<Task | undefined> {
  await index.sync();
  let lowest: Task | undefined;
  for (const task of index.tasks.values()) {
    if (task.status !== 'pending' || (lowest && byId(lowest, task) < 0)) continue;
    if (passes(task)) lowest = task;
  }
  return lowest;
}

/**
 * Reads from the lowest id up, and no further than it must. It can pass over no file unread, as a
 * script may have reopened any task by writing in place.
 */
async function lowestOnDisk(index: TaskIndex, passes: Test): Promise<Task | undefined> {
  // The first few need no listing of the folder.
  const first = Array.from({ length: SLICE }, (_, place) => String(place + 1));
  let found = await firstAmong(index, first, passes);
  if (found) return found;

  const rest = (await index.idsOnDisk()).filter((id) => Number(id) > SLICE).sort(byId);
  while (!found && rest.length > 0) {
    found = await firstAmong(index, rest.splice(0, SLICE * 4), passes);
  }
  return found;
}

async function firstAmong(
  index: TaskIndex,
  ids: string[],
  passes: Test,
): Promise<Task | undefined> {
  const likely = await mapLimited(ids, (id) => mayBePending(index.dir, id));
  const candidates = ids.filter((_, place) => likely[place]);
  await index.reload(candidates);
  const pending = candidates
    .flatMap((id) => index.tasks.get(id) ?? [])
    .filter((task) => task.status === 'pending');
  const blockers = new Set(pending.flatMap((task) => task.blockedBy));
  await index.reload([...blockers].filter((id) => isTaskId(id) && !candidates.includes(id)));
  return pending.find(passes);
}
