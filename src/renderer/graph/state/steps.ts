import type { Task } from '../../../shared/task';
import { callApi } from '../../state/bridge';
import { dismissToast, toast, toastError } from '../../ui/overlays/toast';
import type { Places } from '../layout/geometry';
import { record, travel, type UndoStep, type Travel } from '../model/history';
import { approve } from './approve';
import { board, type GraphBoard } from './board';

let last: Promise<unknown> = Promise.resolve();

/**
 * Runs changes one after another, so that the history has them in the order of the store. A failure
 * is shown in a toast, and gives undefined.
 */
export function inTurn<T>(work: (board: GraphBoard) => Promise<T>): Promise<T | undefined> {
  const target = board();
  const result = last
    .then(() => work(target))
    .catch((error: unknown) => {
      toastError(error);
      return undefined;
    });
  last = result;
  return result;
}

export function remember({ store }: GraphBoard, inverse: UndoStep): void {
  store.setState(({ history }) => ({ history: record(history, inverse) }));
}

/** Answers with the places that were pinned before. */
export async function pinCards({ team, layout }: GraphBoard, pinned: Places): Promise<Places> {
  const before = layout.store.getState().pinned;
  layout.pin(pinned);
  await callApi('layout.write', { team, positions: Object.fromEntries(pinned) });
  return before;
}

async function take(
  target: GraphBoard,
  step: UndoStep,
): Promise<{ tasks: Task[]; inverse: UndoStep }> {
  const edited =
    step.edits && (await callApi('task.edit', { team: target.team, edits: step.edits }));
  const pinned = step.pinned && (await pinCards(target, step.pinned));
  return {
    tasks: edited?.tasks ?? [],
    inverse: { label: step.label, edits: edited?.undo, pinned },
  };
}

/** Makes an edit that can be undone. Undefined if it was refused, or the user thought better. */
export function perform(step: UndoStep): Promise<Task[] | undefined> {
  return inTurn(async (target) => {
    if (!(await approve(step.label, step.edits ?? []))) return undefined;
    const { tasks, inverse } = await take(target, step);
    remember(target, inverse);
    return tasks;
  });
}

const WORDS = { undo: ['Undo', 'Undone'], redo: ['Redo', 'Redone'] } as const;

export async function go(way: Travel): Promise<void> {
  await inTurn(async (target) => {
    const step = target.store.getState().history[way].at(-1);
    const [verb, done] = WORDS[way];
    if (!step || !(await approve(`${verb} “${step.label}”`, step.edits ?? []))) return;
    let inverse: UndoStep | undefined;
    try {
      ({ inverse } = await take(target, step));
      announce(`${done}: ${step.label}`);
    } finally {
      target.store.setState(({ history }) => ({ history: travel(history, way, inverse) }));
    }
  });
}

let announced = '';

/** Says what was just done, in place of what was said before. */
export function announce(text: string, { undoable = false } = {}): void {
  const target = board();
  const step = target.store.getState().history.undo.at(-1);
  const undo = async (): Promise<void> => {
    const isLast = board() === target && target.store.getState().history.undo.at(-1) === step;
    if (isLast) await go('undo');
    else toast('Other edits came after that one. Use Undo in the toolbar to go back through them.');
  };
  dismissToast(announced);
  announced = text;
  toast(text, undoable ? { action: { label: 'Undo', run: undo } } : {});
}
