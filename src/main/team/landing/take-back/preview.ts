import type { Reach } from '../../../../shared/contract/take-back';
import { KumikiError } from '../../../../shared/errors';
import type { Task } from '../../../../shared/task';
import { identityFor } from '../../../git/commit/commit-all';
import { teamTip } from '../../../git/merged-refs';
import { openAndRecover } from '../../../git/open';
import { committerNow } from '../../../git/rewrite/write-commits';
import type { TeamStore } from '../../../store/team-store';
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
  const [tip, identity] = await Promise.all([teamTip(team), identityFor(repo.root)]);
  if (!tip) throw new KumikiError('git', `${team.branch} was deleted: resume to make it again.`);
  const [line, committer] = await Promise.all([
    readLine(repo, team, tasks, tip),
    committerNow(repo.root, identity),
  ]);
  const planning = { cwd: repo.root, line, tasks, committer, failures: new Map() };
  return (await planTakeBack(choice, planning)).reach;
}
