import { changesIn, type Change } from '../read/changes';
import type { CommitRange } from '../read/rewritten';
import { gitRawFields, gitText } from '../run';

interface WrittenCommit {
  parents: string[];
  /** As a commit's header has it: name, address and time. */
  author: string;
  message: string;
}

/** By id, the commits that `tip` holds, and no remote's branch, branch of the user's or any of `others` does. */
export async function unpublishedCommits(
  cwd: string,
  tip: string,
  others: string[],
): Promise<Map<string, WrittenCommit>> {
  const format = ['--no-commit-header', '--date=raw', '--format=%x00%H %P%n%an <%ae> %ad%n%B'];
  const range = [tip, '--not', '--remotes', '--exclude=kumiki/*', '--branches', ...others, '--'];
  const text = await gitText(cwd, ['rev-list', '--ignore-missing', ...format, ...range]);
  const commits = new Map<string, WrittenCommit>();
  for (const record of text.split('\0').slice(1)) {
    const [ids = '', author = '', ...lines] = record.split('\n');
    const [id = '', ...parents] = ids.trim().split(' ');
    commits.set(id, { parents, author, message: lines.join('\n').trimEnd() });
  }
  return commits;
}

/** What each range changes, from one process. */
export async function changesOfEach(cwd: string, ranges: CommitRange[]): Promise<Change[][]> {
  if (ranges.length === 0) return [];
  const flags = ['-r', '-z', '--always', '--no-renames', '--ignore-submodules=none', '--stdin'];
  const input = ranges.map(({ from, to }) => `${to} ${from}\n`).join('');
  const fields = await gitRawFields(cwd, ['diff-tree', ...flags], { input });
  // Each range starts with its commit's id. A record starts with a colon, and a name follows it.
  const groups: string[][] = [];
  for (let at = 0; at < fields.length; at++) {
    if (fields[at]?.startsWith(':')) groups.at(-1)?.push(...fields.slice(at, ++at + 1));
    else groups.push([]);
  }
  return groups.map(changesIn);
}
