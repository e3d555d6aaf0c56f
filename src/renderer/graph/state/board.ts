import { useStore } from 'zustand';
import { createStore, type StoreApi } from 'zustand/vanilla';
import { useLayout } from '../../state/layout';
import { useTeam } from '../../state/team';
import { toastError } from '../../ui/overlays/toast';
import { arrange } from '../layout/elk';
import type { Point } from '../layout/geometry';
import { GraphLayout } from '../layout/layout';
import { cardsOf, type Cards } from '../model/cards';
import { NO_HISTORY, type UndoHistory } from '../model/history';

/** A task whose title is being typed. It does not exist yet. */
export interface NewTask {
  after?: string[];
  before?: string;
  /** Where the user put it. Without one it goes where there is room. */
  place?: Point;
}

/** Text on its way into a task, with the value that it started from. */
export interface TextDraft {
  text: string;
  base: string;
}

interface BoardState {
  cards: Cards;
  selected: ReadonlySet<string>;
  selectedEdges: ReadonlySet<string>;
  /** A new object asks the view to bring this card into sight. */
  reveal?: { id: string };
  newTask?: NewTask;
  /** The task whose title is edited in place. */
  renaming?: string;
  drafts: Readonly<Record<string, TextDraft | undefined>>;
  history: UndoHistory;
  /** A new task is being stored, and has no place until its id is known. */
  creating: boolean;
}

/** What the graph, the list and the panel share about one team. It outlives them all. */
export interface GraphBoard {
  team: string;
  store: StoreApi<BoardState>;
  layout: GraphLayout;
  /** Where the user has put the canvas. Without it, the canvas follows the graph. */
  viewport?: Point & { zoom: number };
}

export const NOTHING: ReadonlySet<string> = new Set();

type Drafts = BoardState['drafts'];

/** What was typed and not saved outlives a reload. */
function keepDrafts(store: StoreApi<BoardState>, key: string): void {
  store.setState({ drafts: JSON.parse(localStorage.getItem(key) ?? '{}') as Drafts });
  store.subscribe(({ drafts }, before) => {
    if (drafts === before.drafts) return;
    const typed = Object.entries(drafts).filter(([, draft]) => draft?.text !== draft?.base);
    if (typed.length === 0) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(Object.fromEntries(typed)));
  });
}

function createBoard(team: string, positions: Record<string, Point> = {}): GraphBoard {
  const store = createStore<BoardState>(() => ({
    cards: new Map(),
    selected: NOTHING,
    selectedEdges: NOTHING,
    drafts: {},
    history: NO_HISTORY,
    creating: false,
  }));
  const anchor = (): string | undefined => [...store.getState().selected].at(-1);
  const layout = new GraphLayout({ arrange, anchor, onError: toastError });
  layout.pin(new Map(Object.entries(positions)));
  return { team, store, layout };
}

const boards = new Map<string, GraphBoard>();
let open = createBoard('');

/** The open team's. */
export const board = (): GraphBoard => open;
export const boardState = (): BoardState => open.store.getState();
export const setBoard = (change: Partial<BoardState>): void => open.store.setState(change);

export function useBoard<T>(selector: (state: BoardState) => T): T {
  return useStore(open.store, selector);
}

function followTeam(): void {
  const { id, view, tasks, positions } = useTeam.getState();
  if (id === undefined || !view) return;
  // A team may be deleted, and another made under its name.
  const key = `${view.createdAt} ${id}`;
  open = boards.get(key) ?? createBoard(id, positions);
  if (!boards.has(key)) keepDrafts(open.store, `task-drafts:${key}`);
  boards.set(key, open);

  const { cards: before, selected } = boardState();
  const cards = cardsOf(tasks, view, before);
  if (cards === before) return;
  const gone = [...selected].filter((task) => before.has(task) && !cards.has(task));
  const kept = new Set([...selected].filter((task) => !gone.includes(task)));
  setBoard({ cards, selected: gone.length > 0 ? kept : selected });
}

/** A task that is opened from anywhere, such as a chat log, is selected too. */
function followPanel(): void {
  const { side } = useLayout.getState();
  if (side?.kind !== 'task' || boardState().selected.has(side.id)) return;
  setBoard({ selected: new Set([side.id]), selectedEdges: NOTHING, reveal: { id: side.id } });
}

followTeam();
followPanel();
useTeam.subscribe(followTeam);
useLayout.subscribe(({ side }, before) => {
  if (side !== before.side) followPanel();
});
