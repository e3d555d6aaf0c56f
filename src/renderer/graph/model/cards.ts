import { shallow } from 'zustand/vanilla/shallow';
import { engineTitle } from '../../../shared/agent/engines';
import { byId } from '../../../shared/graph';
import { groupMarks } from '../../../shared/git/marks';
import { progressOf, type Task } from '../../../shared/task';
import type { TeamView } from '../../../shared/views';
import { ownerOf, statusOf, type Status, type Tasks } from './status';
import { idList, listOf } from './words';

/** All that a card or a row shows. It is flat, so that a shallow comparison finds any change. */
export interface CardModel extends Status {
  id: string;
  subject: string;
  owner?: string;
  ownerColor?: string;
  /** The title of its owner's engine, if that is an outside one. */
  engine?: string;
  collision?: string;
  /** Tests that it edited, and the like. */
  marked?: string;
}

export type Cards = ReadonlyMap<string, CardModel>;

function cardOf(task: Task, tasks: Tasks, team: TeamView): CardModel {
  const { color, engine } = ownerOf(task, team) ?? {};
  return {
    ...statusOf(task, tasks, team),
    id: task.id,
    subject: task.subject,
    owner: task.owner,
    ownerColor: color,
    engine: engine && engineTitle(engine),
    collision: collisionOf(task),
    marked: markedOf(task),
  };
}

/** In order of id. A card that looks as before is the same object, so it is not drawn again. */
export function cardsOf(tasks: Tasks, team: TeamView, previous: Cards = new Map()): Cards {
  const cards = [...tasks.values()].sort(byId).map((task) => {
    const [before, card] = [previous.get(task.id), cardOf(task, tasks, team)];
    return before && shallow(before, card) ? before : card;
  });
  const isSame =
    cards.length === previous.size && cards.every((card) => previous.get(card.id) === card);
  return isSame ? previous : new Map(cards.map((card) => [card.id, card]));
}

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

function markedOf(task: Task): string | undefined {
  const groups = groupMarks(progressOf(task).marks);
  return (
    groups.map(({ label, paths }) => `${label}: ${listOf(paths.map(nameOf))}`).join('; ') ||
    undefined
  );
}

function collisionOf(task: Task): string | undefined {
  const { collisions = [] } = progressOf(task);
  if (task.status !== 'in_progress' || collisions.length === 0) return undefined;
  const paths = new Set(collisions.flatMap(({ files }) => files));
  const names = [...paths].map(nameOf);
  return `Collides with ${idList(collisions.map(({ taskId }) => taskId))} in ${listOf(names)}`;
}

/** A card in one sentence, for a screen reader. */
export function describeCard({
  id,
  subject,
  word,
  owner,
  engine,
  detail,
  collision,
  marked,
}: CardModel): string {
  return [`#${id} ${subject}`, word, owner, engine, detail, collision, marked]
    .filter(Boolean)
    .join(', ');
}

const normal = (text: string): string => text.normalize('NFKC').toLowerCase();

/** The cards that hold every word of `query`. One whose id is the query comes first. */
export function searchCards(cards: Iterable<CardModel>, query: string): CardModel[] {
  const words = normal(query).split(/\s+/).filter(Boolean);
  const isNamed = ({ id }: CardModel): boolean => words.includes(id) || words.includes(`#${id}`);
  return [...cards]
    .filter(({ id, subject, owner = '', word }) => {
      const text = normal(`#${id} ${subject} ${owner} ${word}`);
      return words.every((part) => text.includes(part));
    })
    .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)));
}
