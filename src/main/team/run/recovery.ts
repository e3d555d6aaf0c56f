import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { branchPrefix } from '../../../shared/names';
import { progressOf, withProgress } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { restoreBranches } from '../../git/merged-refs';
import { branchRef, isAncestor, moveRef, resolveCommit } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { removeAbandonedLocks } from '../../git/safety/abandoned-locks';
import { namesIn } from '../../store/files';
import type { TaskStore } from '../../store/tasks/store';
import type { LandingRecords } from '../landing/records';
import type { Board } from '../tasks/board';

/** Settles what a process that died may have left half done in the repository and the tasks. */
export async function recover(
  repo: Repository,
  team: TeamConfig,
  board: Board,
  tasks: TaskStore,
  records: LandingRecords,
): Promise<void> {
  const refs = join(repo.commonDir, branchRef(branchPrefix(team.name)));
  const locks = (await namesIn(refs)).filter((name) => name.endsWith('.lock'));
  await removeAbandonedLocks(locks.map((name) => join(refs, name)));

  const cwd = repo.root;
  const tip = await restoreTeamBranch(cwd, team, board);
  for (const task of board.all) {
    const { stage, landing } = progressOf(task);
    if (task.status === 'completed' || !stage) continue;
    const commit = landing && (await resolveCommit(cwd, landing.to));
    if (landing && commit && (await isAncestor(cwd, commit, tip))) {
      await records.markLanded(task.id, task.owner, landing);
    } else {
      await tasks.update(task.id, (fresh) =>
        withProgress(fresh, { stage: undefined, waitsFor: undefined, landing: undefined }),
      );
    }
  }
}

/** A team branch that was deleted comes back where clean-up found it, or its last landing left it. */
async function restoreTeamBranch(cwd: string, team: TeamConfig, board: Board): Promise<string> {
  const { branch, baseCommit } = team;
  const tip = await resolveCommit(cwd, branchRef(branch));
  if (tip) return tip;
  if ((await restoreBranches(team, branch)).length > 0) return restoreTeamBranch(cwd, team, board);

  const landings = board.all
    .filter(({ status }) => status === 'completed')
    .map(progressOf)
    .sort((a, b) => (a.completedAt ?? 0) - (b.completedAt ?? 0))
    .flatMap(({ landing }) => landing ?? []);
  // Two may be marked in the other order, and a commit by hand breaks the chain, so it takes both.
  const last = landings.findLast(({ to }) => !landings.some(({ from }) => from === to));
  const commit = await resolveCommit(cwd, last?.to ?? baseCommit);
  if (!commit) {
    throw new KumikiError(
      'git',
      `${branch} and its commits are gone: make that branch again where the team should go on.`,
    );
  }
  await moveRef(cwd, branchRef(branch), commit, null);
  return commit;
}
