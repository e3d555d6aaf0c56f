/**
 * A file's bytes as the model sees them, and the way back. The model sees plain line ends, no
 * byte-order mark, and U+FFFD for each byte that is not UTF-8. What it leaves alone keeps its bytes.
 */
import { isUtf8 } from 'node:buffer';
import { diffArrays, diffChars } from 'diff';
import { KumikiError } from '../../../shared/errors';

const BOM = '\uFEFF';
const UNKNOWN = '\uFFFD';
/** In a decoded text, a stray byte is the lone surrogate this far above it. */
const STRAY_BASE = 0xdc00;
const STRAY = /([\uDC80-\uDCFF])/u;
/** Bytes read as Latin-1: what has the form of a UTF-8 sequence, or else one byte above ASCII. */
const HIGH_BYTES =
  /[\xC2-\xDF][\x80-\xBF]|[\xE0-\xEF][\x80-\xBF]{2}|[\xF0-\xF4][\x80-\xBF]{3}|[\x80-\xFF]/g;
/** Past this many differences, finding the shortest diff would hold up the team. */
const DIFF = { maxEditLength: 500 };

/** Loses nothing: `encode` gives the same bytes back. */
export function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(HIGH_BYTES, (run) => {
    const sequence = Buffer.from(run, 'latin1');
    if (isUtf8(sequence)) return sequence.toString();
    return String.fromCharCode(...[...sequence].map((byte) => STRAY_BASE + byte));
  });
}

function encode(text: string): Buffer {
  const parts = text.split(STRAY);
  return Buffer.concat(
    parts.map((part, at) =>
      at % 2 === 1 ? Buffer.of(part.charCodeAt(0) - STRAY_BASE) : Buffer.from(part),
    ),
  );
}

export const isBinary = (bytes: Buffer): boolean => bytes.includes(0) && !isUtf8(bytes);

export const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text);

const shown = (text: string): string => text.toWellFormed().replaceAll('\r\n', '\n');
const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const endOf = (line = ''): string | undefined => /\r?\n$/.exec(line.slice(-2))?.[0];

/** The end of the line that holds `at`, or of the one before it. */
function endNear(text: string, at: number): string {
  const next = text.indexOf('\n', at);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

/** The file once `content` is written over it. */
export function overwritten(bytes: Buffer, content: string): Buffer {
  if (isBinary(bytes) || content === '') return Buffer.from(content);
  const text = decode(bytes);
  const bom = text.startsWith(BOM) || content.startsWith(BOM) ? BOM : '';
  const wanted = withoutBom(content.toWellFormed());
  // One who writes a carriage return knows what line ends they want.
  const end = wanted.includes('\r\n') ? undefined : endNear(text, 0);
  return encode(bom + inPlaceOf(withoutBom(text), wanted, end));
}

export interface Edit {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** The file after an edit, and the number of places that it changed. */
export function edited(bytes: Buffer, edit: Edit): { bytes: Buffer; count: number } {
  const text = decode(bytes);
  const isExact = edit.old_string.includes('\r');
  const places = placesOf(edit.old_string.toWellFormed(), text, isExact);
  if (places.length === 0) {
    const hint = STRAY.test(text) ? ` Write ${UNKNOWN} for a byte that read shows so.` : '';
    throw new KumikiError(
      'invalid',
      `old_string was not found: copy it from the file exactly, without line numbers.${hint}`,
    );
  }
  if (places.length > 1 && !edit.replace_all) {
    throw new KumikiError(
      'invalid',
      `old_string appears ${places.length} times: add lines around it, or set replace_all.`,
    );
  }
  const wanted = edit.new_string.toWellFormed();
  const adapts = !isExact && wanted.includes('\n');
  let result = '';
  let done = 0;
  for (const [from, to] of places) {
    const end = adapts ? endNear(text, from) : undefined;
    result += text.slice(done, from) + inPlaceOf(text.slice(from, to), wanted, end);
    done = to;
  }
  return { bytes: encode(result + text.slice(done)), count: places.length };
}

/** Where `sought` is in the text as the model sees it, as offsets into the text itself. */
function placesOf(sought: string, text: string, isExact: boolean): [number, number][] {
  const view = isExact ? text.toWellFormed() : shown(text);
  let inView = 0;
  let inText = 0;
  const advance = (to: number): number => {
    for (; inView < to; inView++) inText += !isExact && text.startsWith('\r\n', inText) ? 2 : 1;
    return inText;
  };
  const places: [number, number][] = [];
  for (let at = view.indexOf(sought); at >= 0; at = view.indexOf(sought, inView)) {
    places.push([advance(at), advance(at + sought.length)]);
  }
  return places;
}

/** `wanted`, with the line ends and stray bytes of what it replaces. With no `end`, its own ends. */
function inPlaceOf(old: string, wanted: string, end: string | undefined): string {
  const ended = end === undefined ? wanted : withLineEnds(old, wanted, end);
  return ended.includes(UNKNOWN) && STRAY.test(old) ? withStrayBytes(old, ended) : ended;
}

/** For each line of `after`, the line of `before` that it is, or whose place it takes. */
function counterparts(before: string[], after: string[]): (string | undefined)[] {
  const changes = diffArrays(before.map(shown), after.map(shown), DIFF);
  if (!changes) {
    const byText = new Map(before.map((line) => [shown(line), line]));
    return after.map((line) => byText.get(shown(line)));
  }
  let at = 0;
  let replaced: string[] = [];
  return changes.flatMap(({ added, removed, value }) => {
    if (added) return value.map((_, index) => replaced[index]);
    const lines = before.slice(at, (at += value.length));
    replaced = removed ? lines : [];
    return removed ? [] : lines;
  });
}

function withLineEnds(old: string, wanted: string, first: string): string {
  const isMixed = old.includes('\r\n') && /(?<!\r)\n/.test(old);
  const lines = linesOf(wanted);
  const olds = isMixed ? counterparts(linesOf(old), lines) : [];
  let end = first;
  return lines
    .map((line, at) => {
      end = endOf(olds[at]) ?? end;
      return endOf(line) === '\n' ? line.slice(0, -1) + end : line;
    })
    .join('');
}

function withStrayBytes(old: string, wanted: string): string {
  const unknownsIn = (text: string): string[] => text.match(/[\uDC80-\uDCFF\uFFFD]/gu) ?? [];
  const fill = (text: string, bytes: string[]): string =>
    text.replaceAll(UNKNOWN, () => bytes.shift() ?? UNKNOWN);
  const before = linesOf(old).filter((line) => unknownsIn(line).length > 0);
  const lines = linesOf(wanted);
  const after = lines.filter((line) => line.includes(UNKNOWN));
  const olds = counterparts(before, after);
  // A line that was moved or indented is known by its text.
  const byText = new Map(before.map((line) => [shown(line).trim(), line]));

  const restore = (line: string, counterpart = ''): string => {
    const isSame = shown(counterpart) === shown(line);
    const source = isSame ? counterpart : (byText.get(line.trim()) ?? counterpart);
    const bytes = unknownsIn(source);
    if (bytes.length === unknownsIn(line).length) return fill(line, bytes);
    const changes = diffChars(source.toWellFormed(), line, DIFF);
    if (!changes || changes.some(({ added, value }) => added && value.includes(UNKNOWN))) {
      throw new KumikiError(
        'invalid',
        `${UNKNOWN} stands for a byte that is not UTF-8, and it is unclear which one is meant in ${JSON.stringify(line.trim().slice(0, 100))}: make smaller edits, which leave it in place.`,
      );
    }
    return changes
      .map(({ removed, value }) => ({ removed, text: fill(value, bytes) }))
      .flatMap(({ removed, text }) => (removed ? [] : text))
      .join('');
  };
  return lines
    .map((line) => (line.includes(UNKNOWN) ? restore(line, olds.shift()) : line))
    .join('');
}
