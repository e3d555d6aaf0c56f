import MarkdownIt from 'markdown-it';
import { importRefusal } from './plan';

/** A block of Markdown. Its lines are `from` up to, not including, `to`, counted from 0. */
export interface Block {
  kind: 'item' | 'heading' | 'rule' | 'text' | 'code' | 'comment';
  from: number;
  to: number;
  /** An item's list, by the line on which that starts. */
  list?: number;
  /** A heading's level. */
  level?: number;
  /** The blocks inside an item. */
  children: Block[];
}

/** As word processors and other scripts write them too. */
export const MARKER =
  /^(\s*)(?:(?:[-*+]|(\p{Nd}{1,9})[.)])(?:\s+|$)|(?:[•◦▪・]|\p{Nd}{1,9}[．）])\s*)/u;
const RULE = /^\s*([-*_])(?:\s*\1){2,}$/;

const MOST_DEPTH = 40;
/** The parser drops what lies deeper than this without a word. A list's level counts twice. */
const parser = new MarkdownIt('commonmark', { maxNesting: MOST_DEPTH * 2 + 10 }).disable([
  // Indented text in a plan is a description, and a line above `---` is no heading to its writer.
  'code',
  'lheading',
]);

const indentOf = (line: string): number => line.length - line.trimStart().length;

/** With every marker a dash, an item nests under another at two spaces, whatever its number. */
function withPlainMarkers(lines: string[]): string {
  const margin = indentOf(lines.find((line) => MARKER.test(line)) ?? '');
  return lines
    .map((line) => line.slice(Math.min(margin, indentOf(line))))
    .map((line) => (RULE.test(line) ? line : line.replace(MARKER, '$1- ')))
    .join('\n');
}

const KINDS: Partial<Record<string, Block['kind']>> = {
  list_item_open: 'item',
  heading_open: 'heading',
  hr: 'rule',
  paragraph_open: 'text',
  blockquote_open: 'text',
  html_block: 'text',
  fence: 'code',
};

/** The blocks of a document whose lines are indented with spaces. A quotation counts as text. */
export function outlineOf(lines: string[]): Block[] {
  const tokens: ReturnType<typeof parser.parse> = [];
  parser.block.parse(withPlainMarkers(lines), parser, {}, tokens);

  const top: Block[] = [];
  const open: Block[] = [];
  let list = 0;
  let quotedTo = 0;
  for (const { type, map, tag, content, level } of tokens) {
    const [from, to] = map ?? [];
    if (from === undefined || to === undefined || from < quotedTo) continue;
    if (type === 'bullet_list_open' && level === 0) list = from;
    if (type === 'blockquote_open') quotedTo = to;
    const kind = /^\s*<!--/.test(content) && type === 'html_block' ? 'comment' : KINDS[type];
    if (!kind) continue;
    open.length = Math.min(open.length, Math.floor(level / 2));
    const block: Block = { kind, from, to, children: [] };
    (open.at(-1)?.children ?? top).push(block);
    if (kind === 'heading') block.level = Number(tag.slice(1));
    if (kind !== 'item') continue;
    block.list = list;
    if (open.push(block) > MOST_DEPTH) {
      throw importRefusal(`in line ${from + 1}, lists are nested more than ${MOST_DEPTH} deep`);
    }
  }
  return top;
}
