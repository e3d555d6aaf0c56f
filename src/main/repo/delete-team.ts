import { join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { forgetMerged } from '../git/merged-refs';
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

/** Removes a team's safe worktrees, its merged branches and its files, and names what it keeps. */
export async function deleteTeam(
  user: UserEnvironment,
  store: TeamStore,
  label: string,
  job: Job,
): Promise<{ kept: string[] }> {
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
      kept.push(...(await dropMergedBranches(config, keepBranch)));
    }
    kept.push(...(await pruneSetAside(user.home, config)));
    await removeTeamFiles(user.home, store.name);
  } finally {
    await release();
  }
  return { kept };
}

async function removeWorktrees(
  user: UserEnvironment,
  folder: string,
  label: string,
  job: Job,
): Promise<string[]> {
  const kept: string[] = [];
  for (const name of await namesIn(folder)) {
    const path = join(folder, name);
    if (path === checksFolder(folder)) continue;
    const removal = await removeAt(user, { path }, label, job).catch((error: unknown) => {
      if (!(error instanceof KumikiError)) throw error;
    });
    if (removal?.status !== 'removed') kept.push(path);
  }
  return kept;
}
