import { type UiAction, runAction, useRegistry } from '../../state/actions';
import { callApi, onEvent } from '../../state/bridge';
import { matchesKeys } from '../../state/keys';
import { attempt } from '../../ui/overlays/toast';

/** In a field or a member's log, a plain key is never meant for the view beside it. */
const TAKES_KEYS =
  'input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable], [data-chat]';
/** A view that mounts changes the actions several times over; the menu is built once. */
const MENU_DELAY_MS = 250;

function isCovered(): boolean {
  return document.querySelector('[role=dialog], [role=alertdialog], [role=menu]') !== null;
}

const worksWhileTyping = ({ keys, group }: UiAction): boolean =>
  keys?.startsWith('Mod+') === true && group !== 'Edit';

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || isCovered()) return;
  const isTyping = event.target instanceof Element && event.target.closest(TAKES_KEYS) !== null;
  const action = useRegistry
    .getState()
    .actions.filter(({ enabled }) => enabled !== false)
    .findLast(({ keys }) => keys !== undefined && matchesKeys(event, keys));
  if (!action || (isTyping && !worksWhileTyping(action))) return;
  event.preventDefault();
  // A key that is held down would open a dialog again before the first has appeared.
  if (!(event.repeat && action.title.endsWith('…'))) void runAction(action.id);
}

function updateMenu(): void {
  const items = useRegistry.getState().actions.map(({ run, ...item }) => item);
  attempt(callApi('desktop.setMenu', { items }));
}

/** Joins the registry of actions to the keyboard and to the native menu. */
export function bindActions(): void {
  window.addEventListener('keydown', onKeyDown);
  onEvent('action', ({ id }) => {
    if (!isCovered()) void runAction(id);
  });
  let timer: number | undefined;
  useRegistry.subscribe(() => {
    clearTimeout(timer);
    timer = setTimeout(updateMenu, MENU_DELAY_MS);
  });
}
