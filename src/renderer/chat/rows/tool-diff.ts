import { structuredPatch } from 'diff';
import type { FileDiff } from '../../../shared/git/diff';
import { pathOf, inputText } from './tool-input';

/** Past this many changed lines, finding the shortest diff would hold up the window. */
const MAX_EDIT_LENGTH = 1_000;

function patchLines(before: string, after: string): string[] {
  const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);
  const options = { context: Number.MAX_SAFE_INTEGER, maxEditLength: MAX_EDIT_LENGTH };
  // Without an ending of their own, both sides' last lines would be remarked on.
  const ending = before.endsWith('\n') && after.endsWith('\n') ? '' : '\n';
  const patch =
    before && after
      ? structuredPatch('', '', before + ending, after + ending, '', '', options)
      : undefined;
  return (
    patch?.hunks.flatMap((hunk) => hunk.lines) ?? [
      ...linesOf(before).map((line) => `-${line}`),
      ...linesOf(after).map((line) => `+${line}`),
    ]
  );
}

/** What a call that writes a file changes. An edit's place in its file is not known. */
export function diffOf(tool: string, input: unknown): FileDiff | undefined {
  const path = pathOf(input);
  const name = tool.toLowerCase();
  const before = name === 'write' ? '' : inputText(input, 'old_string');
  const after = inputText(input, name === 'write' ? 'content' : 'new_string');
  if (name !== 'write' && name !== 'edit') return undefined;
  if (path === undefined || before === undefined || after === undefined) return undefined;
  const lines = patchLines(before, after);
  return {
    path,
    change: name === 'write' ? 'added' : 'modified',
    added: lines.filter((line) => line.startsWith('+')).length,
    removed: lines.filter((line) => line.startsWith('-')).length,
    patch: lines.join('\n'),
  };
}
