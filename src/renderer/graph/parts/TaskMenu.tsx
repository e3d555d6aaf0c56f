import { ContextMenu } from 'radix-ui';
import { useRef, type MouseEvent, type ReactElement, type ReactNode } from 'react';
import { runAction, useRegistry } from '../../state/actions';
import floating from '../../ui/overlays/floating.module.css';
import { Kbd } from '../../ui/Kbd';
import { boardState, NOTHING, setBoard, useBoard } from '../state/board';
import { focusTasks, select } from '../state/selection';

const ON_SELECTION = [
  'task.rename',
  'task.newAfter',
  'task.blockers',
  'task.owner',
  'task.takeBack',
  'task.delete',
];
const ON_NOTHING = ['task.new', 'graph.tidy', 'graph.fit', 'task.fold'];

/** The menu is about what was clicked, unless that is part of the selection already. */
function selectClicked({ target }: MouseEvent): void {
  // From the keyboard, the event comes from the graph or the list as a whole.
  if (!(target instanceof Element) || target.matches('[data-tasks]')) return;
  const task = target.closest('[data-task]')?.getAttribute('data-task');
  const edge = target.closest('.react-flow__edge.selectable')?.getAttribute('data-id');
  if (!task) setBoard({ selected: NOTHING, selectedEdges: edge ? new Set([edge]) : NOTHING });
  else if (!boardState().selected.has(task)) select(task);
}

function Items({ onChoose }: { onChoose: (id: string) => void }): ReactNode {
  const actions = useRegistry((state) => state.actions);
  const hasSelection = useBoard((state) => state.selected.size + state.selectedEdges.size > 0);
  return (hasSelection ? ON_SELECTION : ON_NOTHING)
    .flatMap((id) => actions.filter((action) => action.id === id && action.enabled !== false))
    .map(({ id, title, keys }) => (
      <ContextMenu.Item
        key={id}
        className={floating.item}
        data-danger={id === 'task.delete'}
        onSelect={() => onChoose(id)}
      >
        <span className={floating.label}>{title}</span>
        {keys !== undefined && <Kbd keys={keys} decorative />}
      </ContextMenu.Item>
    ));
}

/** The context menu of the graph and of the list. */
export function TaskMenu({ children }: { children: ReactElement }): ReactNode {
  const chosen = useRef<string>(undefined);

  /** The action runs once the menu is gone, since it may want the focus. */
  function finish(event: Event): void {
    event.preventDefault();
    if (document.activeElement === document.body) focusTasks();
    if (chosen.current !== undefined) void runAction(chosen.current);
    chosen.current = undefined;
  }

  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild onContextMenu={selectClicked}>
        {children}
      </ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className={floating.menu} onCloseAutoFocus={finish} loop>
          <Items onChoose={(id) => (chosen.current = id)} />
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
