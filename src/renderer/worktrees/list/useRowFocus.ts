import { type RefObject, useEffect, useRef } from 'react';

/** For the element around the rows. When a row takes the focus with it, its successor gets it. */
export function useRowFocus(): RefObject<HTMLDivElement | null> {
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const root = list.current;
    if (!root) return;
    const rows = (): Element[] => [...root.querySelectorAll('[data-row]')];
    let last: { row?: Element; index: number } | undefined;

    const remember = (): void => {
      const index = rows().findIndex((row) => row.contains(document.activeElement));
      last = { row: rows()[index], index };
    };
    const observer = new MutationObserver(() => {
      if (!last?.row || last.row.isConnected) return;
      const next = rows()[last.index] ?? rows().at(-1);
      last = undefined;
      if (document.activeElement !== document.body) return;
      next?.querySelector('button')?.focus({ preventScroll: true });
    });
    root.addEventListener('focusin', remember);
    observer.observe(root, { childList: true, subtree: true });
    return () => {
      root.removeEventListener('focusin', remember);
      observer.disconnect();
    };
  }, []);
  return list;
}
