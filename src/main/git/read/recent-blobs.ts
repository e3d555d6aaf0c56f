import { shown } from '../names';
import { git, gitRawFields } from '../run';
import { GITLINK } from './status';
import { changesIn } from './changes';

/** A longer walk would hold up a team's first command in a large repository. */
const COMMITS = 5000;

/** Each version, in the newest commits of all refs, of a file with one of these globs in its path. */
export async function recentBlobs(
  cwd: string,
  names: string[],
): Promise<{ id: string; path: string }[]> {
  const commits = await git(cwd, ['rev-list', '--all', `--max-count=${COMMITS}`]);
  const pathspecs = names.flatMap((name) => [`**/${name}`, `**/${name}/**`]);
  const flags = ['--stdin', '-r', '-m', '-z', '--root', '--no-commit-id', '--no-renames'];
  const fields = await gitRawFields(
    cwd,
    ['diff-tree', ...flags, '--', ...pathspecs.map((glob) => `:(glob,icase)${glob}`)],
    { input: commits.bytes },
  );
  return changesIn(fields)
    .flatMap(({ before, after }) => [before ?? [], after ?? []].flat())
    .filter(({ mode }) => mode !== GITLINK)
    .map(({ id, name }) => ({ id, path: shown(name) }));
}
