import { commitTree } from '../commit/commit-all';
import { STARTING_CHANGES } from '../commit/snapshot';
import { knownFork } from '../made-commits';
import { gitLines } from '../run';
import { readCommits } from './log';

/** What `to` holds and `from` does not. No commit comes before one of its descendants. */
export async function commitsSince(
  cwd: string,
  from: string | string[],
  to: string,
): Promise<string[]> {
  const [first = '', ...others] = new Set([from].flat());
  const known = others.length === 0 ? knownFork(first, to) : undefined;
  return (
    known?.since ?? gitLines(cwd, ['rev-list', '--topo-order', to, '--not', ...[from].flat(), '--'])
  );
}

/** The files of `commit` on top of `parent`, so that a merge with it takes `parent` as its base. */
export function withParent(cwd: string, commit: string, parent: string): Promise<string> {
  return commitTree(cwd, {
    tree: `${commit}^{tree}`,
    parents: [parent],
    message: `The files of ${commit}`,
  });
}

/** Where a ref has been, as far as its reflog says. */
export function reflogOf(cwd: string, fullRef: string): Promise<string[]> {
  return gitLines(cwd, ['rev-list', '--walk-reflogs', fullRef, '--']);
}

/** Newest first, without merges and Kumiki's own snapshots. */
export async function latestMessages(
  cwd: string,
  commit: string,
  count: number,
): Promise<{ subject: string; body: string }[]> {
  const others = ['--no-merges', '--invert-grep', `--grep=^${STARTING_CHANGES}$`];
  const log = await readCommits(cwd, [
    '--ignore-missing',
    ...others,
    `--max-count=${count}`,
    commit,
  ]);
  return log.map(({ subject, message }) => ({
    subject,
    body: /\n\s*\n([^]*)/.exec(message.trim())?.[1]?.trim() ?? '',
  }));
}

/** When each was committed, in milliseconds. */
export async function commitTimes(cwd: string, commits: string[]): Promise<Map<string, number>> {
  if (commits.length === 0) return new Map();
  const log = await readCommits(cwd, ['--no-walk', '--stdin'], {
    input: `${commits.join('\n')}\n`,
  });
  return new Map(log.map(({ id, committedAt }) => [id, committedAt * 1000]));
}
