import { useEffect, useId, useLayoutEffect, useRef } from 'react';
import { create } from 'zustand';
import type { MenuItem } from '../../shared/contract/desktop';
import { toastError } from '../ui/overlays/toast';

/** One thing the user can do: by its keys, from the palette and from the native menu. */
export interface UiAction extends MenuItem {
  /** What it throws or rejects with is shown in a toast. */
  run: () => unknown;
}

const byOwner = new Map<string, UiAction[]>();

export const useRegistry = create<{ actions: UiAction[] }>(() => ({ actions: [] }));

/** Of two actions with one id, the later one counts. */
function publish(): void {
  const byId = new Map([...byOwner.values()].flat().map((action) => [action.id, action]));
  useRegistry.setState({ actions: [...byId.values()] });
}

/** Offers `actions` while the component is mounted. They may be made anew on every render. */
export function useActions(actions: UiAction[]): void {
  const owner = useId();
  const latest = useRef(actions);
  useLayoutEffect(() => {
    latest.current = actions;
  });

  const described = JSON.stringify(actions);
  useEffect(() => {
    const run = (id: string): unknown => latest.current.find((action) => action.id === id)?.run();
    const items = JSON.parse(described) as MenuItem[];
    byOwner.set(
      owner,
      items.map((item) => ({ ...item, run: () => run(item.id) })),
    );
    publish();
  }, [owner, described]);

  useEffect(
    () => () => {
      byOwner.delete(owner);
      publish();
    },
    [owner],
  );
}

export function useAction(id: string): UiAction | undefined {
  return useRegistry(({ actions }) => actions.find((action) => action.id === id));
}

/** Does nothing if the action is not on offer. */
export async function runAction(id: string): Promise<void> {
  const action = useRegistry.getState().actions.find((candidate) => candidate.id === id);
  try {
    if (action?.enabled !== false) await action?.run();
  } catch (error) {
    toastError(error);
  }
}
