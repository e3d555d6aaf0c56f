import type { Edge, OnConnectStartParams } from '@xyflow/react';
import { create } from 'zustand';
import { cycleWith, formatCycle } from '../../../shared/graph';
import { useTeam } from '../../state/team';
import { CARD, type Point } from '../layout/geometry';
import type { Tasks } from '../model/status';
import { link, startTask, type BlockerLink } from '../state/edits';
import { announce } from '../state/steps';

/** The drag of an edge. A whole card takes the drop, so this does not go by React Flow's handles. */
interface Linking {
  /** The end that stays. */
  fixed?: { id: string; isBlocker: boolean };
  /** The edge that is being reconnected. */
  replacing?: BlockerLink;
  /** The other card under the pointer, and the edge that a drop would make. */
  over?: { id: string; place: Point; link: BlockerLink; exists: boolean };
  cycle?: string[];
}

export const useLinking = create<Linking>(() => ({}));

export function beginReconnect(_event: unknown, { source, target }: Edge): void {
  useLinking.setState({ replacing: { id: target, after: source } });
}

export function beginLink(_event: unknown, { nodeId, handleType }: OnConnectStartParams): void {
  if (nodeId === null) return;
  useLinking.setState({ fixed: { id: nodeId, isBlocker: handleType === 'source' } });
}

export function cancelLink(): void {
  useLinking.setState({}, true);
}

export function enterCard(_event: unknown, card: { id: string; position: Point }): void {
  const { fixed } = useLinking.getState();
  const { tasks } = useTeam.getState();
  if (!fixed || card.id === fixed.id || !tasks.has(card.id)) return;
  const [id, after] = fixed.isBlocker ? [card.id, fixed.id] : [fixed.id, card.id];
  const exists = waitsFor(tasks, { id, after });
  // The edge that is reconnected shares an end with the new one, so it is on no cycle with it.
  const cycle = exists ? undefined : cycleWith(tasks, id, after);
  useLinking.setState({
    over: { id: card.id, place: card.position, link: { id, after }, exists },
    cycle,
  });
}

const waitsFor = (tasks: Tasks, { id, after }: BlockerLink): boolean =>
  tasks.get(id)?.blockedBy.includes(after) ?? false;

export function leaveCard(): void {
  if (useLinking.getState().over) useLinking.setState({ over: undefined, cycle: undefined });
}

/** `emptySpot` is where the pointer is, if that is on the bare canvas. */
export async function dropLink(emptySpot: Point | undefined): Promise<void> {
  const { fixed, replacing, over, cycle } = useLinking.getState();
  cancelLink();
  if (cycle) {
    announce(`Refused: that edge would make a cycle (${formatCycle(cycle)}).`);
  } else if (over) {
    if (!over.exists) await link(over.link, replacing);
  } else if (fixed && emptySpot && !replacing) {
    const x = Math.round(emptySpot.x - CARD.width / 2);
    const y = Math.round(emptySpot.y);
    if (fixed.isBlocker) startTask({ after: [fixed.id], place: { x, y } });
    else startTask({ before: fixed.id, place: { x, y: y - CARD.height } });
  }
}

/** What a drop would do now. */
export function describeLinking({ fixed, replacing, over, cycle }: Linking): string | undefined {
  if (!fixed) return undefined;
  if (cycle) return `That would make a cycle: ${formatCycle(cycle)}`;
  if (over) {
    const { id, after } = over.link;
    return `#${id} ${over.exists ? 'already waits' : 'will wait'} for #${after}`;
  }
  return replacing ? 'Drop on a task' : 'Drop on a task, or on empty space for a new one';
}
