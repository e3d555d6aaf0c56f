import { KumikiError } from '../errors';
import { listSome } from '../format';
import { LIMITS } from '../limits';

/** A task to import. `after` holds the `key`s of others in the same plan. */
export interface PlannedTask {
  /** What the plan calls it, or else its place. */
  key: string;
  /** Where it stands in the plan, such as "line 3". */
  place: string;
  subject: string;
  description?: string;
  activeForm?: string;
  owner?: string;
  after: Set<string>;
  /** The task that it is a part of. */
  parent?: PlannedTask;
}

export interface Plan {
  tasks: PlannedTask[];
  /** What the file holds that became no task, description or edge, in sentences. */
  leftOut: string[];
}

const MOST_EDGES = 500_000;
const MOST_NAMED = 8;

export const importRefusal = (problem: string): KumikiError =>
  new KumikiError('invalid', `Nothing was imported: ${problem.replace(/\.$/, '')}.`);

export function refuseTooMany(count: number): void {
  if (count > LIMITS.tasksPerTeam) {
    throw importRefusal(`a team holds at most ${LIMITS.tasksPerTeam} tasks`);
  }
}

/** Counts edges as they are read, since a few ranges in a short text can state millions. */
export function edgeCounter(): (more: number) => void {
  let count = 0;
  return (more) => {
    if ((count += more) > MOST_EDGES) {
      throw importRefusal(`a plan states at most ${MOST_EDGES} edges`);
    }
  };
}

function isWithin(task: PlannedTask | undefined, whole: PlannedTask): boolean {
  return task !== undefined && (task === whole || isWithin(task.parent, whole));
}

/** A task waits for its parts, and they for what it waits for. A whole must come before its parts. */
export function linkParts(tasks: PlannedTask[]): void {
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const count = edgeCounter();
  for (const { parent, after } of tasks) {
    if (!parent) continue;
    count(parent.after.size);
    for (const key of parent.after) if (!isWithin(byKey.get(key), parent)) after.add(key);
  }
  for (const { parent, key } of tasks) parent?.after.add(key);
}

/** One sentence of `leftOut`, or none if there are no `names`. */
export function leftOutNote(what: string, names: Iterable<string>): string[] {
  const all = [...new Set(names)];
  if (all.length === 0) return [];
  return [`${what}: ${listSome(all, MOST_NAMED)}.`];
}
