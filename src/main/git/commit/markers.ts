import { join } from 'node:path';
import { withTempFolder } from '../paths';
import { configFlags, git, type GitOptions } from '../run';

const DEFAULT_SIZE = 7;
/** A line of the note that stands in for a conflict which git cannot mark. It counts as a marker. */
export const NOTE_SIGN = 'Kumiki: this conflict is not resolved';
/** Conflicts are looked for this far into a file that a filter stores in another form. */
const FILTERED_BYTES = 1_000_000;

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
  const changed = async (...more: string[]): Promise<string[]> =>
    (await git(cwd, ['diff-tree', ...flags, ...more, from, to])).stdout.split('\0').filter(Boolean);
  const mayBeFiltered = async (): Promise<string[]> =>
    filteredAmong(cwd, written ?? (await changed()));
  const [plain, filtered] = await Promise.all([
    changed(`-G^(<{7,}|>{7,}|${NOTE_SIGN})`),
    mayBeFiltered(),
  ]);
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

/** What git-crypt or Git LFS stores shows no markers, whatever the file holds. */
async function filteredAmong(cwd: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const input = files.map((file) => `${file}\0`).join('');
  const { stdout } = await git(cwd, ['check-attr', '-z', '--stdin', 'filter'], { input });
  const fields = stdout.split('\0');
  return files.filter((_, at) => !['unspecified', 'unset'].includes(fields[at * 3 + 2] ?? ''));
}

/** The work may bring its own attributes, which `cwd` has not checked out. */
function markerSizes(cwd: string, tree: string, files: string[]): Promise<number[]> {
  return withTempFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    const plain = configFlags(['core.splitIndex=false', 'core.sparseCheckout=false']);
    await git(cwd, [...plain, 'read-tree', tree], { env });
    const input = files.map((file) => `${file}\0`).join('');
    const ask = async (flags: string[], options: GitOptions = {}): Promise<number[]> => {
      const args = [...plain, 'check-attr', ...flags, '-z', '--stdin', 'conflict-marker-size'];
      const fields = (await git(cwd, args, { ...options, input })).stdout.split('\0');
      return files.map((_, at) => Number.parseInt(fields[at * 3 + 2] ?? '', 10) || 0);
    };
    const [inTree, inCheckout] = await Promise.all([ask(['--cached'], { env }), ask([])]);
    return inTree.map((size, at) => size || (inCheckout[at] ?? 0) || DEFAULT_SIZE);
  });
}
