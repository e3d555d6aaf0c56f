import type { TaskEdit } from '../../../shared/contract/tasks';
import type { Places } from '../layout/geometry';

/** One thing that the user did, or the way back from it. */
export interface UndoStep {
  /** Such as "Delete #3". */
  label: string;
  edits?: TaskEdit[];
  /** The places set by hand, all of them. */
  pinned?: Places;
}

export type Travel = 'undo' | 'redo';
export type UndoHistory = Record<Travel, readonly UndoStep[]>;

export const NO_HISTORY: UndoHistory = { undo: [], redo: [] };
const DEPTH = 200;

/** After a new edit, whose way back is `inverse`. */
export function record(history: UndoHistory, inverse: UndoStep): UndoHistory {
  return { undo: [...history.undo, inverse].slice(-DEPTH), redo: [] };
}

/** After the last step of one stack was taken. Without an `inverse` it failed, and is dropped. */
export function travel(history: UndoHistory, way: Travel, inverse?: UndoStep): UndoHistory {
  const back = inverse ? [inverse] : [];
  return way === 'undo'
    ? { undo: history.undo.slice(0, -1), redo: [...history.redo, ...back] }
    : { undo: [...history.undo, ...back], redo: history.redo.slice(0, -1) };
}
