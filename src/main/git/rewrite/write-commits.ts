import type { Identity } from '../commit/commit-all';
import type { Change } from '../read/changes';
import { gitLines, gitText } from '../run';

export interface NewCommit {
  author: string;
  message: string;
  /** Its parents after the first. */
  merged: string[];
  /** To the files of its first parent. */
  changes: Change[];
}

/** git needs a name for the line that it writes. No such ref is ever made. */
const LINE = 'refs/kumiki/import';

/** Who commits, and the time now, as a commit's header has them. */
export function committerNow(cwd: string, identity: Identity): Promise<string> {
  return gitText(cwd, ['var', 'GIT_COMMITTER_IDENT'], { env: identity });
}

/**
 * Writes a line of unsigned commits on top of `base` with one process, and gives their ids. It runs
 * no hook and moves no ref. The same arguments give the same ids.
 */
export async function writeCommits(
  cwd: string,
  base: string,
  commits: NewCommit[],
  committer: string,
): Promise<string[]> {
  if (commits.length === 0) return [];
  const records = commits.flatMap(({ author, message, merged, changes }, at) => [
    `commit ${LINE}`,
    `mark :${at + 1}`,
    `author ${author}`,
    `committer ${committer}`,
    `data ${Buffer.byteLength(message) + 1}`,
    message,
    `from ${at === 0 ? base : `:${at}`}`,
    ...merged.map((parent) => `merge ${parent}`),
    // First, as a file may take a folder's place.
    ...changes.flatMap(({ name, after }) => (after ? [] : `D ${quoted(name)}`)),
    ...changes.flatMap(({ name, after }) =>
      after ? `M ${after.mode} ${after.id} ${quoted(name)}` : [],
    ),
    '',
    `get-mark :${at + 1}`,
  ]);
  const input = [...records, `reset ${LINE}`, ''].join('\n');
  // With core.ignoreCase, it would take two names that differ in case for one.
  const args = ['-c', 'core.ignoreCase=false', 'fast-import', '--quiet'];
  return gitLines(cwd, [...args, '--date-format=raw-permissive'], { input });
}

/** A raw name, in ASCII. */
function quoted(name: string): string {
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"${name.replace(/[^\w ./-]/g, octal)}"`;
}
