import { commitTree, KUMIKI_IDENTITY } from '../commit/commit-all';
import { STARTING_CHANGES } from '../commit/snapshot';
import { gitLines, gitText } from '../run';

/** What `to` holds and `from` does not. No commit comes before one of its descendants. */
export function commitsSince(cwd: string, from: string | string[], to: string): Promise<string[]> {
  return gitLines(cwd, ['rev-list', '--topo-order', to, '--not', ...[from].flat(), '--']);
}

/** The files of `commit` on top of `parent`, so that a merge with it takes `parent` as its base. */
export function withParent(cwd: string, commit: string, parent: string): Promise<string> {
  return commitTree(cwd, {
    tree: `${commit}^{tree}`,
    parents: [parent],
    message: `The files of ${commit}`,
    identity: KUMIKI_IDENTITY,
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
  const format = ['--no-commit-header', '--format=%x00%s%n%b', `--max-count=${count}`];
  const text = await gitText(cwd, ['rev-list', '--ignore-missing', ...others, ...format, commit]);
  return text
    .split('\0')
    .slice(1)
    .map((record) => {
      const [subject = '', ...body] = record.split('\n');
      return { subject, body: body.join('\n').trim() };
    });
}
