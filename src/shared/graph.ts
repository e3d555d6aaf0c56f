import type { Task } from './task';

/** Tasks by id. `blockedBy` may hold cycles and ids that do not exist. */
export type Graph = ReadonlyMap<string, Task>;

/** As much of a graph as says what waits for what. */
type Edges = ReadonlyMap<string, Pick<Task, 'blockedBy'>>;

/** Orders tasks, or ids, by number. */
export function byId(a: Task | string, b: Task | string): number {
  return Number(typeof a === 'string' ? a : a.id) - Number(typeof b === 'string' ? b : b.id);
}

export function graphOf(tasks: Iterable<Task>): Map<string, Task> {
  return new Map(Array.from(tasks, (task) => [task.id, task]));
}

/** The ids that the task still waits for. A blocker that does not exist blocks. */
export function openBlockers(task: Task, tasks: Graph): string[] {
  return task.blockedBy.filter((id) => tasks.get(id)?.status !== 'completed');
}

export function isReady(task: Task, tasks: Graph): boolean {
  return task.status === 'pending' && openBlockers(task, tasks).length === 0;
}

/** Breadth first. Maps each id that was reached to the one it was reached from. */
function explore(starts: string[], next: (id: string) => string[]): Map<string, string> {
  const reached = new Map<string, string>();
  const queue = [...starts];
  for (const id of queue) {
    for (const neighbour of next(id)) {
      if (reached.has(neighbour)) continue;
      reached.set(neighbour, id);
      queue.push(neighbour);
    }
  }
  return reached;
}

function blockersIn(tasks: Edges): (id: string) => string[] {
  return (id) => tasks.get(id)?.blockedBy ?? [];
}

function dependentsIn(tasks: Edges): (id: string) => string[] {
  const dependents = new Map<string, string[]>();
  for (const [id, { blockedBy }] of tasks) {
    for (const blocker of new Set(blockedBy)) {
      const known = dependents.get(blocker);
      if (known) known.push(id);
      else dependents.set(blocker, [id]);
    }
  }
  return (id) => dependents.get(id) ?? [];
}

/**
 * The shortest cycle that making `id` wait for `blockerId` would close. It starts and ends with
 * `id`, and each task in it blocks the next.
 */
export function cycleWith(tasks: Edges, id: string, blockerId: string): string[] | undefined {
  const reached = explore([blockerId], blockersIn(tasks));
  const cycle = [id];
  for (let step = id; step !== blockerId;) {
    const next = reached.get(step);
    if (next === undefined) return undefined;
    cycle.push(next);
    step = next;
  }
  return [...cycle, id];
}

/** One cycle of the graph, if it has any, in the form that `cycleWith` gives. */
export function findCycle(tasks: Edges): string[] | undefined {
  const clear = new Set(inWorkOrder(tasks));
  const isStuck = (id: string): boolean => tasks.has(id) && !clear.has(id);
  // Each stuck task waits for another, so following them leads round a cycle.
  const seen = new Set<string>();
  let id = [...tasks.keys()].find(isStuck);
  while (id !== undefined) {
    const blocker = tasks.get(id)?.blockedBy.find(isStuck);
    if (blocker !== undefined && seen.has(id)) return cycleWith(tasks, id, blocker);
    seen.add(id);
    id = blocker;
  }
  return undefined;
}

const SHOWN_AT_EACH_END = 10;

export function formatCycle(cycle: readonly string[]): string {
  const shown =
    cycle.length > SHOWN_AT_EACH_END * 3
      ? [...cycle.slice(0, SHOWN_AT_EACH_END), '…', ...cycle.slice(-SHOWN_AT_EACH_END)]
      : cycle;
  return shown.join(' → ');
}

/** The other tasks that `id` waits for, directly or not. */
export function upstream(tasks: Graph, id: string): Set<string> {
  const reached = [...explore([id], blockersIn(tasks)).keys()];
  return new Set(reached.filter((other) => other !== id && tasks.has(other)));
}

/** The other tasks that wait for `id`, or for any of several, directly or not. */
export function downstream(tasks: Graph, id: string | string[]): Set<string> {
  const starts = [id].flat();
  const reached = new Set(explore(starts, dependentsIn(tasks)).keys());
  for (const start of starts) reached.delete(start);
  return reached;
}

/** Blockers before their dependents. Tasks on a cycle, or behind one, are left out. */
export function inWorkOrder(tasks: Edges): string[] {
  const dependents = dependentsIn(tasks);
  const waiting = new Map<string, number>();
  const order: string[] = [];
  for (const [id, { blockedBy }] of tasks) {
    const count = new Set(blockedBy.filter((blocker) => tasks.has(blocker))).size;
    if (count === 0) order.push(id);
    else waiting.set(id, count);
  }
  for (const id of order) {
    for (const dependent of dependents(id)) {
      const count = (waiting.get(dependent) ?? 0) - 1;
      waiting.set(dependent, count);
      if (count === 0) order.push(dependent);
    }
  }
  return order;
}

/** The ids of the longest chain of unfinished tasks, first to last. Lower ids win a tie. */
export function criticalPath(tasks: Graph): string[] {
  const open = graphOf([...tasks.values()].filter((task) => task.status !== 'completed'));
  const lengths = new Map<string, number>();
  const lengthOf = (id: string | undefined): number => lengths.get(id ?? '') ?? 0;
  const longest = (ids: string[]): string | undefined =>
    ids.filter((id) => lengths.has(id)).sort((a, b) => lengthOf(b) - lengthOf(a) || byId(a, b))[0];
  const blockers = blockersIn(open);

  for (const id of inWorkOrder(open)) lengths.set(id, lengthOf(longest(blockers(id))) + 1);
  const path: string[] = [];
  for (let id = longest([...lengths.keys()]); id !== undefined; id = longest(blockers(id))) {
    path.push(id);
  }
  return path.reverse();
}
