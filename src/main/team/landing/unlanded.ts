/** Whether a task has work that the team branch lacks, wherever that work is. */
import { branchPrefix, taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { KUMIKI_IDENTITY } from '../../git/commit/commit-all';
import { snapshotWorktree } from '../../git/commit/snapshot';
import { listBranches } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { checkoutsOf } from '../../git/worktree/admin';
import { buildCandidate } from './candidate';
import { changeOf } from './change';
import { formerTips } from './former-tips';

/** `none-yet`: a teammate has it, or is about to, and may still write. */
type Unlanded = 'some' | 'none' | 'none-yet';

/** Reads the team's branches once, for any number of `tasks`. */
export async function unlandedWorkReader(
  repo: Repository,
  { name, baseCommit }: TeamConfig,
  tasks: Task[],
  tip: string,
): Promise<(task: Task) => Promise<Unlanded>> {
  const branches = await listBranches(repo.root, branchPrefix(name));
  const commits = new Map(branches.map((branch) => [branch.name, branch.commit]));
  return async (task) => {
    const { mergeIn, begun } = progressOf(task);
    const branch = taskBranch(name, task.id);
    const kept = commits.get(branch);
    const holder = kept && (await checkoutsOf(repo, branch)).find(({ present }) => present);
    const commit = holder ? await snapshotWorktree(holder.path) : (kept ?? mergeIn);
    if (!commit) return begun ? 'none-yet' : 'none';
    const work = {
      change: await changeOf(repo.root, tip, { commit }),
      message: task.subject,
      isMerge: mergeIn !== undefined,
      formerTips: formerTips(baseCommit, tasks, task.id),
    };
    const { kind } = await buildCandidate(repo.root, tip, work, KUMIKI_IDENTITY);
    if (kind !== 'unchanged') return 'some';
    return holder ? 'none-yet' : 'none';
  };
}
