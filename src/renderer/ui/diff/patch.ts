import { quoteOf, type LineComment } from '../../../shared/git/comments';
import type { Token } from '../code/highlight';

type Span = [start: number, end: number];

export interface DiffLine {
  /** `hunk` and `remark` are git's own lines: `@@ …` and `\ No newline at end of file`. */
  kind: 'added' | 'removed' | 'context' | 'hunk' | 'remark';
  text: string;
  oldLine?: number;
  newLine?: number;
  /** The part that differs from the line that it replaces, or is replaced by. */
  changed?: Span;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

export function parsePatch(patch: string): DiffLine[] {
  let oldLine = 1;
  let newLine = 1;
  const rows = patch === '' ? [] : patch.replace(/\r?\n$/, '').split(/\r?\n/);
  const lines = rows.map((row): DiffLine => {
    const hunk = HUNK.exec(row);
    if (hunk) {
      [oldLine, newLine] = [Number(hunk[1]), Number(hunk[2])];
      return { kind: 'hunk', text: row };
    }
    const text = row.slice(1);
    if (row.startsWith('+')) return { kind: 'added', text, newLine: newLine++ };
    if (row.startsWith('-')) return { kind: 'removed', text, oldLine: oldLine++ };
    if (row.startsWith('\\')) return { kind: 'remark', text: text.trim() };
    return { kind: 'context', text, oldLine: oldLine++, newLine: newLine++ };
  });
  markChanges(lines);
  return lines;
}

/** Pairs each run of removed lines with the run of as many added ones that follows it. */
function markChanges(lines: DiffLine[]): void {
  for (let index = 0; index < lines.length;) {
    const removed = runLength(lines, index, 'removed');
    const added = runLength(lines, index + removed, 'added');
    for (let offset = 0; removed === added && offset < removed; offset++) {
      const [before, after] = [lines[index + offset], lines[index + removed + offset]];
      if (before && after) markPair(before, after);
    }
    index += Math.max(1, removed + added);
  }
}

function runLength(lines: DiffLine[], from: number, kind: DiffLine['kind']): number {
  let end = from;
  while (lines[end]?.kind === kind) end++;
  return end - from;
}

function markPair(before: DiffLine, after: DiffLine): void {
  const [a, b] = [words(before.text), words(after.text)];
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && a[head] === b[head]) head++;
  let tail = 0;
  while (tail < most - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const prefix = a.slice(0, head).join('');
  const suffix = a.slice(a.length - tail).join('');
  if ((prefix + suffix).trim() === '') return;
  before.changed = [prefix.length, before.text.length - suffix.length];
  after.changed = [prefix.length, after.text.length - suffix.length];
}

const words = (text: string): string[] => text.match(/\w+|./gsu) ?? [];

/** The tokens before, inside and after a span. */
export function cutTokens(tokens: Token[], [start, end]: Span): [Token[], Token[], Token[]] {
  const slice = (from: number, to: number): Token[] => {
    let offset = 0;
    return tokens.flatMap((token) => {
      const text = token.text.slice(Math.max(0, from - offset), Math.max(0, to - offset));
      offset += token.text.length;
      return text ? [{ ...token, text }] : [];
    });
  };
  return [slice(0, start), slice(start, end), slice(end, Infinity)];
}

/** Where a comment on this line goes. */
export function placeInPatch({
  oldLine,
  newLine,
}: DiffLine): Pick<LineComment, 'side' | 'line'> | undefined {
  if (newLine !== undefined) return { side: 'new', line: newLine };
  return oldLine === undefined ? undefined : { side: 'old', line: oldLine };
}

/** The index of the line that a comment is on, or -1. A line that has moved is known by its text. */
export function indexOfComment(lines: DiffLine[], { side, line, quote }: LineComment): number {
  const distances = lines.map((one) => {
    const number = side === 'new' ? one.newLine : one.oldLine;
    if (number === undefined) return Infinity;
    const fits = quote === undefined ? number === line : quoteOf(one.text) === quote;
    return fits ? Math.abs(number - line) : Infinity;
  });
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return least === Infinity ? -1 : distances.indexOf(least);
}
