import { git, gitRawFields } from '../run';
import type { FileEntry } from './status';

/** One path that differs between two commits. Its name is raw: see names.ts. */
export interface Change {
  name: string;
  before?: FileEntry;
  after?: FileEntry;
}

/** Reads the fields of a diff in git's raw format, which must name no renames. */
export function changesIn(fields: string[]): Change[] {
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [record = '', name = ''] = fields.slice(at, at + 2);
    const [oldMode, newMode, oldId, newId] = record.slice(1).split(' ');
    const entry = (mode = '', id = ''): FileEntry | undefined =>
      Number(mode) === 0 ? undefined : { mode, id, name };
    changes.push({ name, before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  return changes;
}

export async function changesBetween(cwd: string, from: string, to: string): Promise<Change[]> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to];
  return changesIn(await gitRawFields(cwd, args));
}

/** Each version of a file that is written by a commit which `commit` reaches and none of `notIn` does. */
export async function versionsWritten(
  cwd: string,
  commit: string,
  notIn: string[],
): Promise<{ name: string; id: string }[]> {
  const commits = await git(cwd, ['rev-list', commit, '--not', ...notIn, '--']);
  if (commits.bytes.length === 0) return [];
  // With -c, a merge lists only what it has of its own.
  const flags = ['-r', '-z', '-c', '--root', '--no-commit-id', '--raw', '--diff-filter=d'];
  const fields = await gitRawFields(cwd, ['diff-tree', ...flags, '--stdin'], {
    input: commits.bytes,
  });
  const versions = [];
  for (let at = 0; at < fields.length; at += 2) {
    versions.push({ name: fields[at + 1] ?? '', id: fields[at]?.split(' ').at(-2) ?? '' });
  }
  return versions;
}
