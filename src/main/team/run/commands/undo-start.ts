import { rm } from 'node:fs/promises';
import { LEAD } from '../../../../shared/names';
import type { TeamConfig } from '../../../../shared/team';
import { branchRef, deleteRef } from '../../../git/refs';
import type { Home } from '../../../store/home';
import type { TeamStore } from '../../../store/team-store';
import { removeTeamFiles } from './delete';

// A first run that never got an answer from the model has made nothing worth keeping: no agent has
// acted, so not even a worktree exists.

export async function undoNewTeam(home: Home, store: TeamStore): Promise<void> {
  const { repo, branch, baseCommit } = await store.config.read();
  await deleteRef(repo, branchRef(branch), baseCommit);
  await removeTeamFiles(home, store.name);
}

/** For a team that was there before it was given the goal. */
export async function undoGoal(store: TeamStore, before: TeamConfig): Promise<void> {
  await rm(store.transcriptPath(LEAD), { force: true });
  await store.config.update(() => before);
}
