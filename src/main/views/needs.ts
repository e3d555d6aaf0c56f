import { downstream, graphOf } from '../../shared/graph';
import { LEAD, SYSTEM } from '../../shared/names';
import type { Task } from '../../shared/task';

/** How many unfinished tasks wait while `member` does. With the lead or Kumiki, all of them do. */
export function heldUp(tasks: Task[], member = SYSTEM, taskId?: string): number {
  const open = graphOf(tasks.filter(({ status }) => status !== 'completed'));
  if (taskId === undefined && (member === SYSTEM || member === LEAD)) return open.size;
  const own = [...open.values()].filter(({ id, owner }) => id === taskId || owner === member);
  const ids = own.map(({ id }) => id);
  // As on a card, the task at hand is not counted.
  return own.filter(({ status }) => status === 'pending').length + downstream(open, ids).size;
}
