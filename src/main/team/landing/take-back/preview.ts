import type { Reach } from '../../../../shared/contract/take-back';
import type { Task } from '../../../../shared/task';
import { identityFor } from '../../../git/commit/commit-all';
import { openAndRecover } from '../../../git/open';
import { committerNow } from '../../../git/rewrite/write-commits';
import type { TeamStore } from '../../../store/team-store';
import { TeamBranch } from '../../team-branch';
import { readLine } from './line';
import { planTakeBack, type Choice } from './plan';

/** The reach, as far as it is known with no check. It needs no lease, and changes nothing. */
export async function previewTakeBack(
  store: TeamStore,
  tasks: Task[],
  choice: Choice,
): Promise<Reach> {
  const team = await store.config.read();
  const repo = await openAndRecover(team.repo);
  const branch = new TeamBranch(repo, team.branch, await identityFor(repo.root));
  const [line, committer] = await Promise.all([
    readLine(repo, team, tasks, await branch.tip()),
    committerNow(repo.root, branch.identity),
  ]);
  const planning = { cwd: repo.root, line, tasks, committer, failures: new Map() };
  return (await planTakeBack(choice, planning)).reach;
}
