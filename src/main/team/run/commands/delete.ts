import { rmdir } from 'node:fs/promises';
import { KumikiError } from '../../../../shared/errors';
import { branchPrefix } from '../../../../shared/names';
import type { TeamConfig } from '../../../../shared/team';
import { checkoutsOf, listWorktrees } from '../../../git/worktree/admin';
import { branchHasLanded } from '../../../git/inspect/commits';
import { branchRef, deleteRef, listBranches, type Branch } from '../../../git/refs';
import { openAndRecover } from '../../../git/open';
import { joinedPins, takenBackPins, unpinAll } from '../../../git/safety/pin';
import type { Home } from '../../../store/home';
import type { TeamStore } from '../../../store/team-store';

export async function requireStill(store: TeamStore): Promise<void> {
  const holder = await store.lease.holder();
  if (!holder) return;
  const names = (await store.config.read()).members.map(({ name }) => name).join(', ');
  throw new KumikiError(
    'busy',
    `${store.name} has live members (${names}), run by ${holder.label}: stop the run before you delete it.`,
  );
}

/** Deletes the team's branches whose work another holds, and says why each of the rest stays. */
export async function dropMergedBranches(
  { repo: root, name, branch }: TeamConfig,
  keepBranch: (branch: string) => boolean,
): Promise<Map<string, string>> {
  const repo = await openAndRecover(root);
  const [branches, worktrees] = await Promise.all([
    listBranches(root, branchPrefix(name)),
    listWorktrees(root),
  ]);
  const kept = new Map<string, string>();
  async function drop(one: Branch): Promise<string | undefined> {
    if (keepBranch(one.name)) return 'A team starts from it.';
    const [holder] = await checkoutsOf(repo, one.name, worktrees);
    if (holder) return `It is checked out in ${holder.path}.`;
    if (one.name === branch && kept.size > 0) return 'It stays with the team’s other branches.';
    if (!(await branchHasLanded(repo, one.name))) return 'It holds unmerged work.';
    return (await deleteRef(root, branchRef(one.name), one.commit))
      ? undefined
      : 'It moved just now.';
  }
  // The team branch comes last, and stays with any other: one of its own holding its work is no merge.
  for (const one of branches.sort(
    (a, b) => Number(a.name === branch) - Number(b.name === branch),
  )) {
    const why = await drop(one);
    if (why) kept.set(one.name, why);
  }
  for (const holder of [takenBackPins, joinedPins]) await unpinAll(repo, holder(branch));
  return kept;
}

export async function removeTeamFiles(home: Home, name: string): Promise<void> {
  await home.removeTeam(name);
  // It stays if a worktree does.
  await rmdir(home.worktreesDir(name)).catch(() => undefined);
}
