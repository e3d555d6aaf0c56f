import type { FileDiff } from '../../../shared/git/diff';
import { color, lines } from '../text';

const OMITTED = { binary: 'A binary file.', 'too-large': 'This change is too large to show.' };
const COLORS: Partial<Record<string, (text: string) => string>> = {
  '+': color.green,
  '-': color.red,
  '@': color.cyan,
};

/** A unified diff. */
export function showDiff(files: FileDiff[]): string {
  if (files.length === 0) return 'No files changed.';
  const shown = files.map(({ path, oldPath = path, change, patch, omitted, conflict }) =>
    lines(
      conflict && color.yellow(`Conflict: ${conflict}`),
      color.bold(`--- ${change === 'added' ? '/dev/null' : `a/${oldPath}`}`),
      color.bold(`+++ ${change === 'deleted' ? '/dev/null' : `b/${path}`}`),
      omitted && OMITTED[omitted],
      ...(patch ? patch.replace(/\n$/, '').split('\n') : []).map(
        (row) => COLORS[row.charAt(0)]?.(row) ?? row,
      ),
    ),
  );
  return lines(...shown);
}
