import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unlessMissing } from '../../store/errors';
import { entryAt } from '../paths';
import type { ChangedFile } from '../read/diff';
import { git, gitFields, type GitResult } from '../run';
import type { MergedTree } from '../merge-tree';
import { textInput } from '../names';
import { withTempIndex } from '../temp-index';

const DEFAULT_SIZE = 7;
const CHECK_ATTR = ['check-attr', '-z', '--stdin'];
/** A line of the note that stands in for a conflict which git cannot mark. It counts as a marker. */
export const NOTE_SIGN = 'Kumiki: this conflict is not resolved';
/** Conflicts are looked for this far into a file that a filter stores in another form. */
const FILTERED_BYTES = 1_000_000;
const MAY_MARK = `^(<{7,}|>{7,}|${NOTE_SIGN})`;
/** Up to this much is read in less time than git takes to start. */
const QUICK = { files: 20, bytes: 200_000 };

/**
 * True only if `files` are known to hold no markers, with no git started: `checkout` has each exactly
 * as it was committed, so no filter or encoding hides any, and no line begins as one does.
 */
export async function areUnmarked(checkout: string, files: ChangedFile[]): Promise<boolean> {
  const isUnmarked = async ({ path, id }: ChangedFile): Promise<boolean> => {
    const entry = await entryAt(join(checkout, path));
    if (!entry?.isFile() || entry.size > QUICK.bytes) return false;
    const text = (await unlessMissing(readFile(join(checkout, path), 'latin1'))) ?? '';
    const hash = createHash(id.length === 40 ? 'sha1' : 'sha256');
    const isCommitted = hash.update(`blob ${text.length}\0${text}`, 'latin1').digest('hex') === id;
    return isCommitted && !new RegExp(MAY_MARK, 'm').test(text);
  };
  const written = files.filter(({ change }) => change !== 'deleted');
  return (
    written.length <= QUICK.files && (await Promise.all(written.map(isUnmarked))).every(Boolean)
  );
}

/**
 * The files to which `to` adds conflict markers. A line of `=` alone is no marker, as it underlines
 * headings. A file that shows markers on purpose sets `conflict-marker-size`, as it must for git.
 */
export async function filesWithNewMarkers(
  cwd: string,
  from: string,
  to: string,
  /** The files that `to` adds or changes, if the caller has them. */
  written?: string[],
): Promise<string[]> {
  // Without --text, git skips a file marked `-diff`, as lockfiles often are, yet merges it by line.
  const flags = ['-r', '-z', '-M', '--text', '--name-only', '--diff-filter=d'];
  const changed = (...more: string[]): Promise<string[]> =>
    gitFields(cwd, ['diff-tree', ...flags, ...more, from, to]);
  const mayBeFiltered = async (): Promise<string[]> =>
    filteredAmong(cwd, written ?? (await changed()));
  const [plain, filtered] = await Promise.all([changed(`-G${MAY_MARK}`), mayBeFiltered()]);
  const files = [...new Set([...plain, ...filtered])];
  if (files.length === 0) return [];
  const sizes = await markerSizes(cwd, to, files);
  const found: string[] = [];
  for (const [at, file] of files.entries()) {
    const size = sizes[at] ?? DEFAULT_SIZE;
    const marker = new RegExp(`^(<{${size}}|>{${size}}|${NOTE_SIGN})( |\r?$)`, 'gm');
    const count = async (tree: string): Promise<number> => {
      const object = `${tree}:${file}`;
      const blob = await (plain.includes(file)
        ? git(cwd, ['cat-file', 'blob', object], { ok: [128] })
        : git(cwd, ['cat-file', '--filters', object], { ok: [128], limit: FILTERED_BYTES }));
      return blob.stdout.match(marker)?.length ?? 0;
    };
    if ((await count(to)) > (await count(from))) found.push(file);
  }
  return found;
}

/**
 * The files of a conflict in which `resolved` has kept a line that git put between the two sides.
 * It has if it holds more such lines than the sides had of their own, as under headings.
 */
export async function filesWithSeparators(
  cwd: string,
  { tree, conflicts }: MergedTree,
  resolved: string,
): Promise<string[]> {
  if (conflicts.length === 0) return [];
  const sizes = await markerSizes(cwd, tree, conflicts);
  const found: string[] = [];
  for (const [at, file] of conflicts.entries()) {
    const size = sizes[at] ?? DEFAULT_SIZE;
    const read = async (from: string): Promise<string> =>
      (await git(cwd, ['cat-file', 'blob', `${from}:${file}`], { ok: [128] })).stdout;
    const count = (text: string, line: string): number =>
      text.match(new RegExp(`^${line}`, 'gm'))?.length ?? 0;
    const [before, after] = await Promise.all([read(tree), read(resolved)]);
    // Whole markers are refused every time, and shown where they are.
    if (count(after, `<{${size}} `) > 0) continue;
    const separator = `={${size}}\r?$`;
    const own = count(before, separator) - count(before, `<{${size}} `);
    const hasBase = count(after, `\\|{${size}} `) > 0;
    if (hasBase || count(after, separator) > Math.max(own, 0)) found.push(file);
  }
  return found;
}

/** What git-crypt or Git LFS stores shows no markers, whatever the file holds. */
async function filteredAmong(cwd: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const filters = valuesIn(await git(cwd, [...CHECK_ATTR, 'filter'], { input: textInput(files) }));
  return files.filter((_, at) => !['unspecified', 'unset'].includes(filters[at] ?? ''));
}

/** The work may bring its own attributes, which `cwd` has not checked out. */
function markerSizes(cwd: string, tree: string, files: string[]): Promise<number[]> {
  const [ask, input] = [[...CHECK_ATTR, 'conflict-marker-size'], textInput(files)];
  return withTempIndex(cwd, async (run) => {
    await run(['read-tree', tree]);
    const answers = await Promise.all([run([...ask, '--cached'], input), git(cwd, ask, { input })]);
    const [inTree, inCheckout] = answers.map((one) =>
      valuesIn(one).map((size) => parseInt(size, 10)),
    );
    return files.map((_, at) => inTree?.[at] || inCheckout?.[at] || DEFAULT_SIZE);
  });
}

/** `check-attr` answers with a file, an attribute and a value for each. */
function valuesIn({ stdout }: GitResult): string[] {
  return stdout.split('\0').filter((_, at) => at % 3 === 2);
}
