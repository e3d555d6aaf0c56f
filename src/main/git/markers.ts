import { git } from './run';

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
  const found: string[] = [];
  for (const file of stdout.split('\0').filter(Boolean)) {
    const size = await markerSize(cwd, file);
    const marker = new RegExp(`^(<{${size}}|>{${size}})( |\r?$)`, 'gm');
    const count = async (tree: string): Promise<number> => {
      const blob = await git(cwd, ['cat-file', 'blob', `${tree}:${file}`], { ok: [128] });
      return blob.stdout.match(marker)?.length ?? 0;
    };
    if ((await count(to)) > (await count(from))) found.push(file);
  }
  return found;
}

async function markerSize(cwd: string, file: string): Promise<number> {
  const { stdout } = await git(cwd, ['check-attr', '-z', 'conflict-marker-size', '--', file]);
  return Number.parseInt(stdout.split('\0')[2] ?? '', 10) || DEFAULT_SIZE;
}
