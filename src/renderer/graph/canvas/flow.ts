import { Position, type Edge, type Node, type NodeHandle } from '@xyflow/react';
import { shallow } from 'zustand/vanilla/shallow';
import type { Route } from '../layout/elk-graph';
import { CARD, type Places } from '../layout/geometry';
import { edgeId, FOLD, type Shape } from '../layout/shape';
import type { Cards } from '../model/cards';
import {
  edgeRelation,
  edgesAlong,
  relationOf,
  type Relation,
  type Relations,
} from '../model/relations';
import type { StatusKind } from '../model/status';

/** How a card or an edge stands out. The first that applies, in this order. */
export type FlowMark = 'cycle' | 'drop' | Relation | 'critical';

export type TaskNode = Node<{ kind: StatusKind; mark?: FlowMark }>;
export type TaskEdge = Edge<{ mark?: FlowMark; route?: Route }>;

interface Marks {
  relations?: Relations;
  /** The cycle that the edge being dragged would close. */
  cycle?: readonly string[];
  /** The card that would take the edge being dragged. */
  drop?: string;
}

/** Declared, so that React Flow need not draw a card to know where its edges meet it. */
const HANDLES: NodeHandle[] = [
  { type: 'target', position: Position.Top, x: CARD.width / 2, y: 0, width: 0, height: 0 },
  {
    type: 'source',
    position: Position.Bottom,
    x: CARD.width / 2,
    y: CARD.height,
    width: 0,
    height: 0,
  },
];

/** Gives back the old object for each element that is as it was, so that it is not drawn again. */
export function reuser<T extends TaskNode | TaskEdge>(): (elements: T[]) => T[] {
  let last: T[] = [];
  return (elements) => {
    const before = new Map(last.map((element) => [element.id, element]));
    const next = elements.map((element) => {
      const old = before.get(element.id);
      if (!old || !shallow(old.data, element.data)) return element;
      const fresh = { ...element, data: old.data };
      const keys = Object.keys(fresh) as (keyof T)[];
      return keys.every((key) => fresh[key] === old[key]) ? old : fresh;
    });
    if (next.length !== last.length || next.some((element, index) => element !== last[index])) {
      last = next;
    }
    return last;
  };
}

export function nodesOf(
  places: Places,
  cards: Cards,
  selected: ReadonlySet<string>,
  { relations, cycle, drop }: Marks,
): TaskNode[] {
  const inCycle = new Set(cycle);
  const markOf = (id: string): FlowMark | undefined => {
    if (inCycle.has(id)) return 'cycle';
    return id === drop ? 'drop' : relationOf(relations, id);
  };
  return [...places].flatMap(([id, position]): TaskNode[] => {
    const isTask = id !== FOLD;
    const kind = isTask ? cards.get(id)?.kind : 'landed';
    if (!kind) return [];
    return [
      {
        id,
        type: isTask ? 'task' : 'fold',
        position,
        ...CARD,
        measured: CARD,
        handles: HANDLES,
        selected: selected.has(id),
        selectable: isTask,
        draggable: isTask,
        data: { kind, mark: isTask ? markOf(id) : undefined },
      },
    ];
  });
}

/** So that the ends of the selected edge can be gripped. React Flow lifts a selected card to 1000. */
const ABOVE_CARDS = 1001;
/** Arrowheads coincide, and the one that stands out must be on top. */
const layerOf = (mark?: FlowMark): number => (mark === undefined || mark === 'unrelated' ? -1 : 0);

export function edgesOf(
  { shape, routes }: { shape: Shape; routes: ReadonlyMap<string, Route> },
  critical: ReadonlySet<string>,
  selected: ReadonlySet<string>,
  { relations, cycle = [] }: Marks,
): TaskEdge[] {
  const inCycle = edgesAlong(cycle);
  return [...shape].flatMap(([target, blockers]) =>
    blockers.map((source): TaskEdge => {
      const id = edgeId(source, target);
      const plain = critical.has(id) ? 'critical' : undefined;
      const related = relations ? edgeRelation(relations, source, target) : plain;
      const mark = inCycle.has(id) ? 'cycle' : related;
      return {
        id,
        type: 'blocks',
        source,
        target,
        ariaLabel: `#${target} waits for ${source === FOLD ? 'landed tasks' : `#${source}`}`,
        selected: selected.has(id),
        selectable: source !== FOLD,
        // Edges share their ends, so the user first says which one is meant.
        reconnectable: selected.has(id),
        zIndex: selected.has(id) ? ABOVE_CARDS : layerOf(mark),
        data: { mark, route: routes.get(id) },
      };
    }),
  );
}
