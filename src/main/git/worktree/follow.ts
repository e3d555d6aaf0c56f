import { adminNamedBy, operationIn } from './admin';
import { readHead } from '../commit/commit-all';
import { lostCommits } from '../inspect/commits';
import { branchName } from '../refs';
import { git } from '../run';
import type { Repository } from '../repository';

/**
 * Moves a detached worktree that the user works in to `commit`, with its uncommitted changes. Where
 * that would leave or overwrite anything of theirs it stays, and the answer says why.
 */
export async function follow(
  repo: Repository,
  path: string,
  commit: string,
): Promise<string | undefined> {
  const head = await readHead(path);
  if (head.commit === commit) return undefined;
  const branch = branchName(head.ref);
  if (branch) return `It is on your branch ${branch}.`;
  const operation = await operationIn(await adminNamedBy(path));
  if (operation) return `A ${operation} is under way there.`;
  if ((await lostCommits(repo, [head.commit])).size > 0) {
    return 'It holds commits of yours that no branch has.';
  }
  const flags = ['--quiet', '--detach', '--no-overwrite-ignore', '--no-recurse-submodules'];
  const { exitCode, stderr } = await git(path, ['checkout', ...flags, commit], { ok: [1] });
  return exitCode === 0 ? undefined : stderr.trim();
}
