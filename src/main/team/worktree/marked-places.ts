/** The places in a worktree's files that hold conflict markers, for whoever must resolve them. */
import { join } from 'node:path';
import { entryAt } from '../../git/paths';
import { paragraphs } from '../../lib/text';
import { readStart } from '../../store/files';

const BYTES_READ = 2_000_000;
const LINE_LENGTH = 400;
/** Of one side of one conflict. A note's side is shorter. */
const SIDE_LINES = 40;
const FILE_LENGTH = 6000;
const TOTAL_LENGTH = 16_000;

/** The marked places in these files of a worktree, as far as there is room. */
export async function showConflicts(worktree: string, files: string[]): Promise<string> {
  const parts: string[] = [];
  let room = TOTAL_LENGTH;
  for (const [at, file] of files.entries()) {
    if (room <= 0) return paragraphs(...parts, `Read the other ${files.length - at} yourself.`);
    const path = join(worktree, file);
    if (!(await entryAt(path))?.isFile()) continue;
    const text = markedPlaces(file, await readStart(path, BYTES_READ));
    room -= text.length;
    parts.push(text);
  }
  return paragraphs(...parts);
}

export function markedPlaces(file: string, text: string): string {
  const shown: string[] = [];
  let length = 0;
  /** Lines so far of the side that is being read; undefined outside a conflict. */
  let side: number | undefined;
  for (const [at, line] of text.split(/\r?\n/).entries()) {
    if (side === undefined && !/^<{7}/.test(line)) continue;
    if (length > FILE_LENGTH) return [...shown, `… ${file} has more.`].join('\n');
    if (side === undefined) shown.push(`${file}, line ${at + 1}:`);
    side = /^(<{7}|={7}|\|{7}|>{7})/.test(line) ? 0 : (side ?? 0) + 1;
    if (side <= SIDE_LINES + 1) {
      const kept = side > SIDE_LINES ? '…' : line.slice(0, LINE_LENGTH);
      shown.push(kept);
      length += kept.length;
    }
    if (/^>{7}/.test(line)) side = undefined;
  }
  return shown.join('\n');
}
