import { board, boardState, setBoard, useBoard, type TextDraft } from './board';

export type TextField = 'subject' | 'description' | 'note';

/** The id under which the title of a task that does not exist yet is kept. */
export const NEW = 'new';

/**
 * What the user types is kept apart from the task until it is saved. So no agent's edit can
 * overwrite it, and it is still there after a look at another task.
 */
export function useTaskDraft(id: string, field: TextField): TextDraft | undefined {
  return useBoard(({ drafts }) => drafts[`${id} ${field}`]);
}

export function draftOf(id: string, field: TextField): TextDraft | undefined {
  return boardState().drafts[`${id} ${field}`];
}

/** `stored` is the task's value now. It counts only if this is the first keystroke. */
export function setDraft(id: string, field: TextField, text: string, stored: string): void {
  const draft = { text, base: draftOf(id, field)?.base ?? stored };
  setBoard({ drafts: { ...boardState().drafts, [`${id} ${field}`]: draft } });
}

export function dropDraft(id: string, field: TextField, { store } = board()): void {
  store.setState(({ drafts }) => ({ drafts: { ...drafts, [`${id} ${field}`]: undefined } }));
}
