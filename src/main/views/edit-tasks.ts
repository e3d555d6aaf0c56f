import type { OutputOf } from '../../shared/contract';
import { type TaskEdit } from '../../shared/contract/tasks';
import { isReady, type Graph } from '../../shared/graph';
import type { TaskBatch } from '../store/tasks/batch';
import { Editor } from '../team/tasks/editor';
import type { Team } from './team';

/** Whether the batch adds a task, or gives a ready one to someone who could not take it before. */
function makesWork(batch: TaskBatch, before: Graph): boolean {
  return [...batch.changes.values()].some((task) => {
    if (task?.status !== 'pending') return false;
    const old = before.get(task.id);
    if (!old) return true;
    return isReady(task, batch.all) && (!isReady(old, before) || old.owner !== task.owner);
  });
}

export async function editTasks(team: Team, edits: TaskEdit[]): Promise<OutputOf<'task.edit'>> {
  const { store, rules } = await team.forEditing(edits);
  const { applied, madeWork } = await store.transact((batch) => {
    const applied = new Editor(batch, rules).applyAll(edits);
    return { applied, madeWork: makesWork(batch, store.current) };
  });
  const tasks = applied.map(({ task }) => store.current.get(task.id) ?? task);
  await team.edited(applied, madeWork);
  return { tasks, undo: applied.toReversed().flatMap(({ undo }) => undo) };
}
