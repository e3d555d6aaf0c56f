import { Fragment, type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from 'react';
import { quoteOf, type LineComment } from '../../../shared/git/comments';
import type { Token } from '../code/highlight';
import { languageOf, useHighlight } from '../code/useHighlight';
import styles from './diff.module.css';
import { Line } from './Line';
import { LineNote, LineRemark } from './LineNote';
import { type DiffLine, indexOfComment, parsePatch, placeInPatch } from './patch';

export interface Commenting {
  comments?: LineComment[];
  onCommentsChange?: (comments: LineComment[]) => void;
}

const LINES_AT_ONCE = 600;

export function DiffStat({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className={styles.stat}>
      {added > 0 && <span data-kind="added">+{added}</span>}
      {removed > 0 && <span data-kind="removed">−{removed}</span>}
    </span>
  );
}

/** Each side is highlighted as one text, so that a comment or a string can span lines. */
function useLineTokens(lines: DiffLine[], path: string): (Token[] | undefined)[] {
  const sideOf = (side: 'oldLine' | 'newLine'): string =>
    lines.map((line) => (line[side] === undefined ? '' : line.text)).join('\n');
  const before = useHighlight(sideOf('oldLine'), languageOf(path));
  const after = useHighlight(sideOf('newLine'), languageOf(path));
  return lines.map((line, index) => {
    if (line.newLine !== undefined) return after?.[index];
    return line.oldLine === undefined ? undefined : before?.[index];
  });
}

/** How much room the lines' numbers need. */
function digitsOf(lines: DiffLine[]): 'none' | 'few' | 'many' {
  if (lines[0]?.kind !== 'hunk') return 'none';
  const isWide = ({ oldLine = 0, newLine = 0 }: DiffLine): boolean =>
    Math.max(oldLine, newLine) >= 1000;
  return lines.some(isWide) ? 'many' : 'few';
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

interface DiffLinesProps extends Commenting {
  path: string;
  /** Without a `@@` line, its place in the file is unknown and its lines have no numbers. */
  patch: string;
}

/** One tab stop: the arrow keys go from line to line, and Enter starts a comment. */
export function DiffLines(props: DiffLinesProps): ReactNode {
  const { path, patch, comments = [], onCommentsChange } = props;
  const all = useMemo(() => parsePatch(patch), [patch]);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  const [cursor, setCursor] = useState(1);
  const [editing, setEditing] = useState<number>();
  const root = useRef<HTMLDivElement>(null);
  const lines = all.slice(0, shown);
  const tokens = useLineTokens(lines, path);

  const gutters = (): HTMLElement[] => [
    ...(root.current?.querySelectorAll<HTMLElement>('[data-index]') ?? []),
  ];

  function focusLine(gutter: HTMLElement | undefined): void {
    if (!gutter) return;
    setCursor(Number(gutter.dataset.index));
    gutter.focus();
  }

  function moveByKeys(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    const buttons = step ? gutters() : [];
    const at = buttons.findIndex((button) => button === event.target);
    if (!step || at < 0) return;
    event.preventDefault();
    focusLine(buttons[Math.max(0, Math.min(buttons.length - 1, at + step))]);
  }

  const placed = Map.groupBy(
    comments.filter((it) => it.path === path),
    (it) => indexOfComment(all, it),
  );

  /** Others' comments, which stay as they are, and then the user's. */
  function notesOn(line: DiffLine, index: number): ReactNode {
    const place = placeInPatch(line);
    const here = placed.get(index) ?? [];
    if (!place || (here.length === 0 && editing !== index)) return null;
    const comment = here.find(({ by }) => by === undefined);
    const others = comments.filter((it) => it !== comment);
    const own = { path, ...place, quote: quoteOf(line.text) };
    return (
      <>
        {here.map((it, at) => it !== comment && <LineRemark key={at} comment={it} />)}
        {(comment ?? editing === index) && (
          <LineNote
            text={comment?.text ?? ''}
            editing={editing === index}
            onEdit={() => setEditing(index)}
            onChange={
              onCommentsChange &&
              ((text) => onCommentsChange(text ? [...others, { ...own, text }] : others))
            }
            onDone={() => {
              setEditing(undefined);
              focusLine(gutters().find((gutter) => gutter.dataset.index === String(index)));
            }}
          />
        )}
      </>
    );
  }

  return (
    <div ref={root} className={styles.lines} data-digits={digitsOf(lines)} onKeyDown={moveByKeys}>
      {lines.map((line, index) => (
        <Fragment key={index}>
          <Line
            line={line}
            index={index}
            tokens={tokens[index]}
            tabIndex={onCommentsChange && (index === cursor ? 0 : -1)}
            onComment={setEditing}
          />
          {notesOn(line, index)}
        </Fragment>
      ))}
      {all.length > shown && (
        <button
          type="button"
          className={styles.more}
          onClick={() => setShown(shown + LINES_AT_ONCE)}
        >
          Show more lines ({all.length - shown} left)
        </button>
      )}
    </div>
  );
}
