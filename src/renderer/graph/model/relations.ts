import { plural } from '../../../shared/format';
import { criticalPath, downstream, upstream } from '../../../shared/graph';
import { edgeId } from '../layout/shape';
import type { Tasks } from './status';

/** All that one task waits for and holds up, however far away. */
export interface Relations {
  id: string;
  before: ReadonlySet<string>;
  after: ReadonlySet<string>;
}

export function relationsOf(tasks: Tasks, id: string): Relations {
  return { id, before: upstream(tasks, id), after: downstream(tasks, id) };
}

/** The key to the colours of its edges. Edges are drawn also where nothing waits any more. */
export function describeRelations(
  tasks: Tasks,
  { id, before, after }: Relations,
): Record<'before' | 'after', string> {
  const isOpen = (other: string): boolean => tasks.get(other)?.status !== 'completed';
  const count = (size: number): string => (size > 0 ? plural(size, 'task') : 'nothing');
  const words = (ids: ReadonlySet<string>, whileOpen: string, onceLanded: string): string => {
    const waiting = isOpen(id) ? [...ids].filter(isOpen).length : 0;
    return waiting > 0 || (isOpen(id) && ids.size === 0)
      ? `${whileOpen} ${count(waiting)}`
      : `${onceLanded} ${count(ids.size)}`;
  };
  return {
    before: words(before, 'Waits for', 'Builds on'),
    after: words(after, 'Holds up', 'Leads to'),
  };
}

export type Relation = 'before' | 'after' | 'unrelated';

export function relationOf(relations: Relations | undefined, id: string): Relation | undefined {
  if (!relations || id === relations.id) return undefined;
  if (relations.before.has(id)) return 'before';
  return relations.after.has(id) ? 'after' : 'unrelated';
}

/** Whether the edge from `blocker` to `task` leads to the task in question, or away from it. */
export function edgeRelation(
  { id, before, after }: Relations,
  blocker: string,
  task: string,
): Relation {
  if (task === id || before.has(task)) return 'before';
  return blocker === id || after.has(blocker) ? 'after' : 'unrelated';
}

/** The edges of a path in which each task blocks the next. */
export function edgesAlong(path: readonly string[]): Set<string> {
  return new Set(
    path.flatMap((id, index) => {
      const next = path[index + 1];
      return next === undefined ? [] : [edgeId(id, next)];
    }),
  );
}

export const criticalEdges = (tasks: Tasks): Set<string> => edgesAlong(criticalPath(tasks));
