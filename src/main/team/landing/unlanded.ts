/** Whether a task has work that the team branch lacks, wherever that work is. */
import { branchPrefix, taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { KUMIKI_IDENTITY } from '../../git/commit/commit-all';
import { snapshotWorktree } from '../../git/commit/snapshot';
import { exactBranch, listBranches } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { checkoutsOf } from '../../git/worktree/admin';
import { buildCandidate } from './candidate';
import { changeOf } from './change';
import { formerTips } from '../worktree/former-tips';

/** `none-yet`: a teammate has it, or is about to, and may still write. */
type Unlanded = 'some' | 'none' | 'none-yet';

/** Reads the team's branches once, for any number of `tasks`. */
export async function unlandedWorkReader(
  repo: Repository,
  team: TeamConfig,
  tasks: Task[],
  tip: string,
): Promise<(task: Task) => Promise<Unlanded>> {
  const { name } = team;
  const branches = await listBranches(repo.root, branchPrefix(name));
  const names = new Set(branches.map((branch) => branch.name));
  return async (task) => {
    const { mergeIn, begun } = progressOf(task);
    const branch = taskBranch(name, task.id);
    if (!names.has(branch)) return mergeIn ? 'some' : begun ? 'none-yet' : 'none';
    const wouldLand = async (commit: string | undefined): Promise<boolean> => {
      if (!commit) return false;
      const work = {
        change: await changeOf(repo.root, tip, { commit }),
        message: task.subject,
        mergeIn,
        formerTips: () => formerTips(team, tasks, task.id),
      };
      return (await buildCandidate(repo.root, tip, work, KUMIKI_IDENTITY)).kind !== 'unchanged';
    };
    // The worktree first: its member may be moving the work from there to the branch just now.
    const holder = (await checkoutsOf(repo, branch)).find(({ present }) => present);
    // One that cannot be read may hold anything.
    if (
      holder &&
      (await snapshotWorktree(holder.path)
        .then(wouldLand)
        .catch(() => true))
    ) {
      return 'some';
    }
    if (await wouldLand(await exactBranch(repo.root, branch))) return 'some';
    return holder ? 'none-yet' : 'none';
  };
}
