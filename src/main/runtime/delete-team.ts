import { join } from 'node:path';
import { KumikiError } from '../../shared/errors';
import { exists, namesIn } from '../store/files';
import { checksFolder } from '../team/landing/check/worktree';
import { dropMergedBranches, removeTeamFiles, requireStill } from '../team/run/delete';
import { removeCheckWorktrees } from '../repo/check-worktrees';
import type { ApiContext } from './context';
import { openOwnTeam } from './open-team';
import { policyOf, readTeamSites } from '../repo/repo-teams';

/** Removes a team's safe worktrees, its merged branches and its files, and names what it keeps. */
export async function deleteTeam(context: ApiContext, team: string): Promise<{ kept: string[] }> {
  const store = await openOwnTeam(context, team);
  await requireStill(store);
  const config = await store.config.read();
  // Before the lease is taken, as the worktrees of a team that has a holder count as in use.
  const kept = await removeWorktrees(context, context.home.worktreesDir(store.name));
  const release = await store.lease.acquire(context.label);
  try {
    await removeCheckWorktrees(context, config);
    const { keepBranch } = policyOf(context.home, await readTeamSites(context.home));
    if (await exists(config.repo)) kept.push(...(await dropMergedBranches(config, keepBranch)));
    await removeTeamFiles(context.home, store.name);
  } finally {
    await release();
  }
  return { kept };
}

async function removeWorktrees(context: ApiContext, folder: string): Promise<string[]> {
  const kept: string[] = [];
  for (const name of await namesIn(folder)) {
    const path = join(folder, name);
    if (path === checksFolder(folder)) continue;
    const removal = await context.call('worktree.remove', { path }).catch((error: unknown) => {
      if (!(error instanceof KumikiError)) throw error;
    });
    if (removal?.status !== 'removed') kept.push(path);
  }
  return kept;
}
