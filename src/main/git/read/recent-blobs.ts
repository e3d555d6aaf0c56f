import { rawFields, shown } from '../names';
import { git } from '../run';
import { GITLINK } from './status';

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
  const { bytes } = await git(
    cwd,
    ['diff-tree', ...flags, '--', ...pathspecs.map((glob) => `:(glob,icase)${glob}`)],
    { input: commits.bytes },
  );
  const fields = rawFields(bytes);
  const blobs = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId = '', newId = ''] = fields[at]?.slice(1).split(' ') ?? [];
    const path = shown(fields[at + 1] ?? '');
    if (oldMode !== GITLINK && /[^0]/.test(oldId)) blobs.push({ id: oldId, path });
    if (newMode !== GITLINK && /[^0]/.test(newId)) blobs.push({ id: newId, path });
  }
  return blobs;
}
