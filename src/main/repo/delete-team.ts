import { join } from 'node:path';
import type { OutputOf } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';
import { whyKept } from '../../shared/git/worktree';
import { forgetMerged } from '../git/merged-refs';
import { updateRemembered } from '../project/remembered';
import { warn } from '../store/errors';
import { exists, namesIn } from '../store/files';
import { checksFolder } from '../team/landing/check/worktree';
import { dropMergedBranches, removeTeamFiles, requireStill } from '../team/run/commands/delete';
import { pruneSetAside } from '../team/worktree/set-aside';
import { removeCheckWorktrees } from './check-worktrees';
import { removeMergedBranches } from './merge/merged-branches';
import type { UserEnvironment } from './user-environment';
import { policyOf, readTeamWorktrees } from './repo-teams';
import type { TeamStore } from '../store/team-store';
import { removeAt } from './worktree-removal';
import type { Job } from './job';

/** Removes a team's safe worktrees, its merged branches and its files, and says why it keeps the rest. */
export async function deleteTeam(
  user: UserEnvironment,
  store: TeamStore,
  label: string,
  job: Job,
): Promise<OutputOf<'team.delete'>> {
  await requireStill(store);
  const config = await store.config.read();
  // Before the lease is taken, as the worktrees of a team that has a holder count as in use.
  const kept = await removeWorktrees(user, user.home.worktreesDir(store.name), label, job);
  const release = await store.lease.acquire(label);
  try {
    await removeCheckWorktrees(user, config);
    const { keepBranch } = policyOf(user.home, await readTeamWorktrees(user.home));
    if (await exists(config.repo)) {
      // After a squash, only the team's own records show that a task's branch is merged.
      await removeMergedBranches(user.home, store, (name) => name !== config.branch);
      await forgetMerged(config);
      for (const [name, why] of await dropMergedBranches(config, keepBranch)) kept.set(name, why);
      // Its worktrees, trash and last merge outlive the team, so the repository stays listed.
      await updateRemembered(user.home, config.repo, (same) => same).catch(warn);
    }
    for (const folder of await pruneSetAside(user.home, config)) {
      kept.set(folder, 'It holds files that were set aside from unfinished tasks.');
    }
    await removeTeamFiles(user.home, store.name);
  } finally {
    await release();
  }
  return { kept: [...kept.keys()], reasons: Object.fromEntries(kept) };
}

async function removeWorktrees(
  user: UserEnvironment,
  folder: string,
  label: string,
  job: Job,
): Promise<Map<string, string>> {
  const kept = new Map<string, string>();
  for (const name of await namesIn(folder)) {
    const path = join(folder, name);
    if (path === checksFolder(folder)) continue;
    try {
      const removal = await removeAt(user, { path }, label, job);
      if (removal.status !== 'removed') {
        kept.set(path, whyKept(removal.inspection, removal.teardown));
      }
    } catch (error) {
      if (!(error instanceof KumikiError)) throw error;
      kept.set(path, error.message);
    }
  }
  return kept;
}
