import { ArrowDown } from 'lucide-react';
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useRef,
} from 'react';
import { Button } from '../../ui/controls/Button';
import styles from './LogList.module.css';
import type { ChatRow } from '../rows/rows';
import { scrollToMatch, useFound } from './useFound';
import { useLogWindow } from './useLogWindow';

export interface LogListHandle {
  follow: () => void;
  showAround: (id: string) => void;
}

interface LogListProps {
  label: string;
  rows: ChatRow[];
  /** The rows reach back to the start of the log. */
  complete: boolean;
  loadEarlier: () => void;
  /** What search looks for, and the row that it is at. */
  pattern?: RegExp;
  currentId?: string;
  currentNth?: number;
  /** A request at the end of the log waits for the user. */
  needsYou: boolean;
  renderRow: (row: ChatRow) => ReactNode;
  /** Stands after the last row. */
  children: ReactNode;
  ref: Ref<LogListHandle>;
}

/** Follows the end of the log, unless the user has scrolled up. */
export function LogList({ ref, ...props }: LogListProps): ReactNode {
  const { label, rows, complete, pattern, currentId, currentNth, needsYou } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const { start, end, following, follow, stay, showEarlier, showAround } = useLogWindow(
    rows,
    { scroller, content },
    props.loadEarlier,
  );
  useImperativeHandle(ref, () => ({ follow, showAround }));
  useFound(content, pattern);

  const reveal = useEffectEvent(() => {
    const row = content.current?.querySelector('[data-current]');
    if (row && pattern && scroller.current) {
      scrollToMatch(row, pattern, currentNth ?? 0, scroller.current);
    }
  });
  useEffect(() => reveal(), [currentId, currentNth, pattern]);

  return (
    <div className={styles.frame}>
      <div
        ref={scroller}
        className={styles.scroller}
        data-following={following}
        role="log"
        // Streamed words would drown out all else. The header's state is announced instead.
        aria-live="off"
        aria-label={label}
        tabIndex={0}
        // Before the scroll itself, which a fast stream would otherwise undo.
        onWheel={({ deltaY, currentTarget }) => {
          if (following && deltaY < 0 && currentTarget.scrollTop > 0) stay();
        }}
        // What is unfolded stays under the pointer.
        onClickCapture={({ target }) => {
          if (target instanceof Element && target.closest('[aria-expanded=false]')) stay();
        }}
      >
        <div ref={content} className={styles.content}>
          {(start > 0 || !complete) && (
            <Button className={styles.earlier} size="small" variant="ghost" onClick={showEarlier}>
              Show earlier
            </Button>
          )}
          {rows.slice(start, end).map((row) => (
            <div key={row.id} data-row={row.kind} data-current={row.id === currentId || undefined}>
              {props.renderRow(row)}
            </div>
          ))}
          {end === rows.length && props.children}
        </div>
      </div>
      {!following && (
        <Button
          className={styles.jump}
          size="small"
          variant={needsYou ? 'accent' : 'default'}
          icon={ArrowDown}
          onClick={() => {
            follow();
            scroller.current?.focus();
          }}
        >
          {needsYou ? 'Jump to what needs you' : 'Jump to the end'}
        </Button>
      )}
    </div>
  );
}
