import type { CommandArgument, WordPart } from 'unbash';

export interface Word {
  /** As it was written. */
  text: string;
  /** Without its quotes. */
  value: string;
  /** A `glob` is literal but for `*` and `?`. A `dynamic` word may become any number of any words. */
  kind: 'literal' | 'glob' | 'dynamic';
}

/** The arguments that a program such as `xargs` adds. */
export const UNKNOWN_WORDS: Word = { text: '…', value: '…', kind: 'dynamic' };

export function wordOf(node: CommandArgument): Word {
  const { text } = node;
  if (node.type === 'Assignment') {
    return { text, value: text, kind: /[$`(]/.test(text) ? 'dynamic' : 'literal' };
  }
  const { value } = node;
  const kinds = (node.parts ?? []).map(kindOf);
  // `~name` is someone's home; only the user's own is followed.
  if (kinds.includes('dynamic') || /^~[^/]/.test(text)) return { text, value, kind: 'dynamic' };
  return { text, value, kind: kinds.includes('glob') ? 'glob' : 'literal' };
}

function kindOf(part: WordPart): Word['kind'] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
      return 'literal';
    case 'AnsiCQuoted':
      return part.value.includes('\0') ? 'dynamic' : 'literal';
    case 'DoubleQuoted':
      return part.parts.every(({ type }) => type === 'Literal') ? 'literal' : 'dynamic';
    case 'Glob':
      return part.kind === 'bracket' ? 'dynamic' : 'glob';
    default:
      return 'dynamic';
  }
}
