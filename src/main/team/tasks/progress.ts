import { failedWith } from '../../../shared/errors';
import type { Mark, MarkKind } from '../../../shared/marks';
import { progressOf, withProgress, type Progress } from '../../../shared/task';
import type { Run } from '../run/run';

/** Does nothing to a task that has been completed or deleted meanwhile. */
export async function setProgress(run: Run, id: string, change: Progress): Promise<void> {
  try {
    await run.store.tasks.update(id, (task) =>
      task.status === 'completed' ? task : withProgress(task, change),
    );
  } catch (error) {
    if (!failedWith(error, 'not_found')) throw error;
  }
}

/** A task's damaged file is named to the user, and must not stop the rest of the team. */
export async function unlessDamaged(edit: Promise<unknown>): Promise<void> {
  await edit.catch((error: unknown) => {
    if (!failedWith(error, 'damaged')) throw error;
  });
}

/** For what no promise rests on, such as a card's stage. */
export function showProgress(run: Run, id: string, change: Progress): Promise<void> {
  return unlessDamaged(setProgress(run, id, change));
}

/** Replaces the task's marks of these kinds, and keeps the rest. */
export async function setMarks(
  run: Run,
  id: string,
  kinds: MarkKind[],
  marks: Mark[],
): Promise<void> {
  const task = run.board.tasks.get(id);
  const before = (task && progressOf(task).marks) ?? [];
  const kept = before.filter(({ kind }) => !kinds.includes(kind));
  if (marks.length === 0 && kept.length === before.length) return;
  const all = [...kept, ...marks];
  await setProgress(run, id, { marks: all.length > 0 ? all : undefined });
}

export async function setStage(
  run: Run,
  id: string,
  stage: Progress['stage'],
  waitsFor?: string,
): Promise<void> {
  const task = run.board.tasks.get(id);
  if (waitsFor && task && progressOf(task).waitsFor === waitsFor) return;
  if (waitsFor) run.notice({ level: 'info', text: `#${id} waits to land: ${waitsFor}.` });
  await showProgress(run, id, { stage, waitsFor });
}
