import type { EdgeChangeset, NodeChangeset } from '@xyflow/react';
import type { KeyboardEvent, MouseEvent } from 'react';
import { attempt } from '../../ui/overlays/toast';
import { neighbourOf, UNIT, type Direction } from '../layout/geometry';
import { FOLD } from '../layout/shape';
import { clickTask } from '../parts/clicks';
import { handleSharedKey } from '../parts/keys';
import { board, boardState, setBoard } from '../state/board';
import { keepPlaces } from '../state/edits';
import { select } from '../state/selection';
import type { TaskEdge, TaskNode } from './flow';

function applied(
  ids: ReadonlySet<string>,
  changes: { id: string; selected: boolean }[],
): ReadonlySet<string> {
  if (changes.length === 0) return ids;
  const next = new Set(ids);
  for (const { id, selected } of changes) {
    if (selected) next.add(id);
    else next.delete(id);
  }
  return next;
}

export function changeNodes(changes: NodeChangeset<TaskNode>): void {
  const moves = changes
    .getByType('position')
    .flatMap(({ id, position }) =>
      position ? [[id, { x: Math.round(position.x), y: Math.round(position.y) }] as const] : [],
    );
  if (moves.length > 0) board().layout.move(new Map(moves));
  const selected = applied(boardState().selected, changes.getByType('select'));
  if (selected !== boardState().selected) setBoard({ selected });
}

export function changeEdges(changes: EdgeChangeset<TaskEdge>): void {
  setBoard({ selectedEdges: applied(boardState().selectedEdges, changes.getByType('select')) });
}

export function clickCard(event: MouseEvent, { id }: TaskNode): void {
  const addsToSelection = event.shiftKey || event.metaKey || event.ctrlKey;
  if (id !== FOLD && !addsToSelection && boardState().renaming !== id) clickTask(id);
}

export function dropCards(_event: unknown, _card: TaskNode, cards: TaskNode[]): void {
  attempt(keepPlaces(cards.map(({ id }) => id)));
}

const ARROWS: Record<string, Direction | undefined> = {
  ArrowUp: 'up',
  ArrowDown: 'down',
  ArrowLeft: 'left',
  ArrowRight: 'right',
};
const NUDGE = 24;

/** An arrow key goes to the next card. With Shift, it moves the selected cards. */
export function handleCanvasKey(event: KeyboardEvent): void {
  if (event.target !== event.currentTarget) return;
  const direction = ARROWS[event.key];
  if (!direction) {
    handleSharedKey(event);
    return;
  }
  event.preventDefault();
  const { layout } = board();
  const places = new Map([...layout.store.getState().places].filter(([id]) => id !== FOLD));
  const chosen = [...places].filter(([id]) => boardState().selected.has(id));
  if (event.shiftKey && chosen.length > 0) {
    const { x: dx, y: dy } = UNIT[direction];
    layout.move(
      new Map(chosen.map(([id, { x, y }]) => [id, { x: x + dx * NUDGE, y: y + dy * NUDGE }])),
    );
    attempt(keepPlaces(chosen.map(([id]) => id)));
    return;
  }
  const [from] = chosen.at(-1) ?? [];
  const [first] = places.keys();
  const next = from === undefined ? first : neighbourOf(places, from, direction);
  if (next !== undefined) select(next);
}
