/** Clean-up of a team's branches whose work the user has merged. It can be undone. */
import type { MergedState } from '../../../shared/contract/git/review';
import { KumikiError } from '../../../shared/errors';
import { branchPrefix, taskBranch } from '../../../shared/names';
import { progressOf } from '../../../shared/task';
import { removeBranches } from '../../git/merged-refs';
import { openAndRecover } from '../../git/open';
import { commitTimes } from '../../git/read/history';
import { listBranches, type Branch } from '../../git/refs';
import { checkoutsOf, listWorktrees } from '../../git/worktree/admin';
import { filterAsync } from '../../git/paths';
import type { Home } from '../../store/home';
import type { TeamStore } from '../../store/team-store';
import { mergedTasks, readMerged } from '../../team/merged';
import { policyOf, readTeamWorktrees } from '../repo-teams';

type State = Omit<MergedState, 'branches'> & { branches: Branch[] };

/** Null until some task's work is merged. */
async function readState(home: Home, store: TeamStore): Promise<State | null> {
  const [team, tasks] = await Promise.all([store.config.read(), store.tasks.list()]);
  if (!tasks.some((task) => progressOf(task).landing)) return null;
  const repo = await openAndRecover(team.repo);
  const merged = await readMerged(repo, team);
  const done = mergedTasks(tasks, merged);
  if (!merged || done.length === 0) return null;

  const isWhole = merged.left.size === 0;
  const [all, worktrees, teams, holder] = await Promise.all([
    listBranches(repo.root, branchPrefix(team.name)),
    listWorktrees(repo.root),
    readTeamWorktrees(home),
    store.lease.holder(),
  ]);
  const times = await commitTimes(
    repo.root,
    all.map(({ commit }) => commit),
  );
  const isOver = isWhole && !holder && tasks.every(({ status }) => status === 'completed');
  const finished = isWhole ? tasks.filter(({ status }) => status === 'completed') : done;
  const progress = new Map(
    finished.map((task) => [taskBranch(team.name, task.id), progressOf(task)]),
  );
  const { keepBranch } = policyOf(home, teams);
  const branches = await filterAsync(all, async ({ name, commit }) => {
    const { landing, completedAt = 0 } = progress.get(name) ?? {};
    // A commit that came after its task was completed is the user's own, unless a take-back made it.
    const isTheTasks = commit === landing?.to || (times.get(commit) ?? Infinity) <= completedAt;
    const hasServed = name === team.branch ? isOver : isTheTasks;
    return (
      hasServed && !keepBranch(name) && (await checkoutsOf(repo, name, worktrees)).length === 0
    );
  });
  return { into: merged.into, isWhole, taskIds: done.map(({ id }) => id), branches };
}

export async function mergedState(home: Home, store: TeamStore): Promise<MergedState | null> {
  const state = await readState(home, store);
  return state && { ...state, branches: state.branches.map(({ name }) => name) };
}

/** Of those that `isWanted`, only what is still merged and unused goes. */
export async function removeMergedBranches(
  home: Home,
  store: TeamStore,
  isWanted: (branch: string) => boolean,
): Promise<string[]> {
  const branches = (await readState(home, store))?.branches.filter(({ name }) => isWanted(name));
  if (branches && !(await removeBranches(await store.config.read(), branches))) {
    throw new KumikiError(
      'refused',
      'A branch is locked or has just moved, so none was removed: try again.',
    );
  }
  return branches?.map(({ name }) => name) ?? [];
}
