import { execFile } from 'node:child_process';
import { byId } from '../../../shared/graph';
import type { Task } from '../../../shared/task';
import { isTaskId } from './file';
import type { TaskIndex } from './cache';

/** How many tasks are read at a time, and how many names a command line surely holds. */
const SLICE = 64;
const MOST_ARGUMENTS = 4000;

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

async function lowestOnDisk(index: TaskIndex, passes: Test): Promise<Task | undefined> {
  for await (const ids of candidatesIn(index)) {
    await index.reload(ids);
    const pending = ids
      .flatMap((id) => index.tasks.get(id) ?? [])
      .filter((task) => task.status === 'pending');
    const blockers = new Set(pending.flatMap((task) => task.blockedBy));
    await index.reload([...blockers].filter((id) => isTaskId(id) && !ids.includes(id)));
    const found = pending.find(passes);
    if (found) return found;
  }
  return undefined;
}

/**
 * The ids of what may be pending, from the lowest up. It can pass over no file unread, as a script
 * may have reopened any task by writing in place.
 */
async function* candidatesIn(index: TaskIndex): AsyncGenerator<string[]> {
  // The first few need no listing of the folder.
  yield Array.from({ length: SLICE }, (_, place) => String(place + 1));
  const rest = (await index.idsOnDisk()).filter((id) => Number(id) > SLICE).sort(byId);
  while (rest.length > 0) {
    const likely = await mayBePending(index.dir, rest.splice(0, MOST_ARGUMENTS));
    while (likely.length > 0) yield likely.splice(0, SLICE);
  }
}

/** The word as JSON, or an escape that may stand for one of its letters. */
const SIGNS = ['"pending"', '\\u006', '\\u007'].flatMap((sign) => ['-e', sign]);

/** grep takes a quarter of the time that Node does to read thousands of small files. */
function mayBePending(dir: string, ids: string[]): Promise<string[]> {
  const args = ['-lF', '-D', 'skip', ...SIGNS, '--', ...ids.map((id) => `${id}.json`)];
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  return new Promise((resolve) => {
    execFile('grep', args, { cwd: dir, env }, (error, stdout) => {
      const named = new Set(stdout.split('\n'));
      // 1 says that none matches. After any other failure, only reading them all can tell.
      resolve(error && error.code !== 1 ? ids : ids.filter((id) => named.has(`${id}.json`)));
    });
  });
}
