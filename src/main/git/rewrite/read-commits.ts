import { changesIn, type Change } from '../read/changes';
import { readCommits } from '../read/log';
import type { CommitRange } from '../read/rewritten';
import { gitRawFields } from '../run';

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
  const range = [tip, '--not', '--remotes', '--exclude=kumiki/*', '--branches', ...others, '--'];
  const log = await readCommits(cwd, ['--ignore-missing', ...range]);
  return new Map(
    log.map(({ id, parents, author: { name, email, date }, message }) => [
      id,
      { parents, author: `${name} <${email}> ${date}`, message },
    ]),
  );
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
