import {
  type RefObject,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import type { ChatRow } from '../rows/rows';

/** In rows: how many a log opens with, how many come at a time, and how many are in the page. */
const TAIL = 30;
const STEP = 30;
const MOST = 180;
/** In pixels: how near an edge more rows come, and how near the end counts as being there. */
const MARGIN = 600;
const SLACK = 6;

interface Elements {
  scroller: RefObject<HTMLElement | null>;
  content: RefObject<HTMLElement | null>;
}

interface LogWindow {
  start: number;
  end: number;
  following: boolean;
  follow: () => void;
  /** Stops following, and leaves the rows where they are. */
  stay: () => void;
  showEarlier: () => void;
  showAround: (id: string) => void;
}

/**
 * Which rows are in the page. They lie in normal flow, so text can be selected across them and the
 * browser's scroll anchoring keeps the reader's place as rows come, go and grow.
 */
export function useLogWindow(
  rows: ChatRow[],
  { scroller, content }: Elements,
  loadEarlier: () => void,
): LogWindow {
  /** The first row, unless the log follows its end. */
  const [held, setHeld] = useState<{ id?: string; index: number }>();
  const lastTop = useRef(0);

  const found = held ? rows.findIndex((row) => row.id === held.id) : -1;
  const tail = Math.max(0, rows.length - TAIL);
  const start = found >= 0 ? found : Math.min(held?.index ?? tail, tail);
  const end = Math.min(rows.length, start + MOST);

  function holdAt(wanted: number): void {
    const index = Math.max(0, wanted);
    setHeld({ id: rows[index]?.id, index });
  }

  function showEarlier(): void {
    // At the very top, the browser would not anchor.
    if (scroller.current?.scrollTop === 0) scroller.current.scrollTo({ top: 1 });
    holdAt(start - STEP);
    if (start === 0) loadEarlier();
  }

  const settle = useEffectEvent((cause: 'scroll' | 'resize') => {
    const box = scroller.current;
    if (!box) return;
    const below = box.scrollHeight - box.clientHeight - box.scrollTop;
    const moved = box.scrollTop - lastTop.current;
    if (!held) {
      if (cause === 'scroll' && moved < 0 && below > SLACK) holdAt(start);
      else box.scrollTo({ top: box.scrollHeight });
    } else if (end === rows.length && below <= SLACK && moved >= 0) setHeld(undefined);
    else if (end < rows.length && below < MARGIN) holdAt(start + STEP);
    else if (box.scrollTop < MARGIN && start > 0) showEarlier();
    else if (box.scrollTop < MARGIN) loadEarlier();
    lastTop.current = box.scrollTop;
  });

  useEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const onScroll = (): void => settle('scroll');
    const observer = new ResizeObserver(() => settle('resize'));
    box.addEventListener('scroll', onScroll);
    observer.observe(box);
    observer.observe(content.current);
    return () => {
      box.removeEventListener('scroll', onScroll);
      observer.disconnect();
    };
  }, [scroller, content]);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (held || !box) return;
    box.scrollTo({ top: box.scrollHeight });
    lastTop.current = box.scrollTop;
  }, [scroller, rows, held]);

  // A page of earlier rows changes no size, since it starts outside the window.
  const oldest = rows[0]?.id;
  useEffect(() => {
    const frame = requestAnimationFrame(() => settle('resize'));
    return () => cancelAnimationFrame(frame);
  }, [oldest]);

  return {
    start,
    end,
    following: !held,
    follow: () => setHeld(undefined),
    stay: () => holdAt(start),
    showEarlier,
    showAround(id) {
      const index = rows.findIndex((row) => row.id === id);
      holdAt(index >= start && index < end ? start : index - STEP);
    },
  };
}
