import { closeSide, showTaskPanel, useLayout } from '../../state/layout';
import { boardState, NOTHING, setBoard } from './board';
import { usePreferences } from './preferences';

const isPanelOpen = (): boolean => useLayout.getState().side?.kind === 'task';

export function onlyOf(ids: ReadonlySet<string>): string | undefined {
  return ids.size === 1 ? [...ids][0] : undefined;
}

/** Selects one task and brings it into sight. An open task panel follows. */
export function select(id: string): void {
  if (boardState().cards.get(id)?.kind === 'landed') usePreferences.setState({ folded: false });
  setBoard({ selected: new Set([id]), selectedEdges: NOTHING, reveal: { id } });
  if (isPanelOpen()) showTaskPanel(id);
}

export function openTask(id: string): void {
  select(id);
  showTaskPanel(id);
}

export function selectAll(): void {
  const { folded } = usePreferences.getState();
  const shown = [...boardState().cards.values()].filter(({ kind }) => !folded || kind !== 'landed');
  setBoard({ selected: new Set(shown.map(({ id }) => id)), selectedEdges: NOTHING });
}

export function clearSelection(): void {
  setBoard({ selected: NOTHING, selectedEdges: NOTHING });
  if (isPanelOpen()) closeSide();
}

/** The graph or the list, whichever is shown, takes the keys again. */
export function focusTasks(): void {
  // Chromium takes a page that nobody has touched yet for one that is used by keyboard.
  const focusVisible = navigator.userActivation.hasBeenActive ? undefined : false;
  document.querySelector<HTMLElement>('[data-tasks]')?.focus({ preventScroll: true, focusVisible });
}
