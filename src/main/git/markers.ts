import { join } from 'node:path';
import { withTempFolder } from './paths';
import { configFlags, git, type GitOptions } from './run';

const DEFAULT_SIZE = 7;

/**
 * The files to which `to` adds conflict markers. A line of `=` alone is no marker, as it underlines
 * headings. A file that shows markers on purpose sets `conflict-marker-size`, as it must for git.
 */
export async function filesWithNewMarkers(
  cwd: string,
  from: string,
  to: string,
): Promise<string[]> {
  // Without --text, git skips a file marked `-diff`, as lockfiles often are, yet merges it by line.
  const flags = ['-r', '-z', '-M', '--text', '--name-only', '--diff-filter=d'];
  const { stdout } = await git(cwd, ['diff-tree', ...flags, '-G^(<{7,}|>{7,})', from, to]);
  const files = stdout.split('\0').filter(Boolean);
  if (files.length === 0) return [];
  const sizes = await markerSizes(cwd, to, files);
  const found: string[] = [];
  for (const [at, file] of files.entries()) {
    const size = sizes[at] ?? DEFAULT_SIZE;
    const marker = new RegExp(`^(<{${size}}|>{${size}})( |\r?$)`, 'gm');
    const count = async (tree: string): Promise<number> => {
      const blob = await git(cwd, ['cat-file', 'blob', `${tree}:${file}`], { ok: [128] });
      return blob.stdout.match(marker)?.length ?? 0;
    };
    if ((await count(to)) > (await count(from))) found.push(file);
  }
  return found;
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
