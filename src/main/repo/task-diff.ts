import { join } from 'node:path';
import type { FileDiff } from '../../shared/git/diff';
import { taskBranch } from '../../shared/names';
import { progressOf } from '../../shared/task';
import { listWorktrees } from '../git/worktree/admin';
import { diffFiles } from '../git/read/diff';
import { branchRef, mergeBase, resolveCommit } from '../git/refs';
import { snapshotWorktree } from '../git/commit/snapshot';
import { exists } from '../store/files';
import type { TeamStore } from '../store/team-store';
import { droppedStart, formerTips } from '../team/worktree/former-tips';

/** What a task landed; before that, all that it has of its own, committed or not. */
export async function taskDiff(store: TeamStore, id: string): Promise<FileDiff[]> {
  const [team, task] = await Promise.all([store.config.read(), store.tasks.get(id)]);
  const { repo, name } = team;
  const { landing, mergeIn } = progressOf(task);
  if (task.status === 'completed') return landing ? diffFiles(repo, landing.from, landing.to) : [];

  const branch = taskBranch(name, id);
  const worktree = (await listWorktrees(repo)).find((one) => one.branch === branch);
  const work =
    worktree && (await exists(join(worktree.path, '.git')))
      ? await snapshotWorktree(worktree.path)
      : await resolveCommit(repo, branchRef(branch));
  if (!work) return [];
  const tip = branchRef(team.branch);
  const former = formerTips(team, await store.tasks.list(), id);
  const fork =
    (await droppedStart(repo, work, tip, former, mergeIn)) ?? (await mergeBase(repo, tip, work));
  return fork ? diffFiles(repo, fork, work) : [];
}
