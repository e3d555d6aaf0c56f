/** Brings the team whose branch it is in step with a merge, and with its undo. */
import type { OutputOf } from '../../../shared/contract';
import type { MergeResult } from '../../../shared/contract/git/merge';
import { undoMerge } from '../../git/merge/undo';
import { restoreBranches } from '../../git/merged-refs';
import type { Repository } from '../../git/repository';
import { warn } from '../../store/errors';
import type { Home } from '../../store/home';
import { followBase, leaveUndoneBase } from '../../team/run/follow-base';
import { teamOfBranch, type Merge } from './open';

/** A run would hear of it too, but maybe after the user's next task. Any other team follows when it starts. */
export async function thenFollowBase(
  home: Home,
  { repo, plan, team }: Merge,
  result: MergeResult,
): Promise<MergeResult> {
  if (team?.branch !== plan.branch) return result;
  const store = home.team(team.name);
  if (await store.lease.holder()) await followBase(store, repo).catch(warn);
  return { ...result, team: team.name };
}

export async function undoWithTeam(
  home: Home,
  repo: Repository,
  which: { into?: string; after?: string },
): Promise<OutputOf<'merge.undo'>> {
  const undone = await undoMerge(repo, which);
  const team = await teamOfBranch(home, repo, undone.branch);
  if (!team) return undone;
  const [restored = undone.restored] = await restoreBranches(team, undone.branch);
  await leaveUndoneBase(home.team(team.name), repo).catch(warn);
  return { ...undone, restored };
}
