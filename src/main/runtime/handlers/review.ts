import type { Handlers } from '../../../shared/contract';
import type { reviewContract } from '../../../shared/contract/git/review';
import { planMerge, type MergePlan } from '../../git/merge/plan';
import { effectOf } from '../../git/merge/preview';
import { restoreBranches, teamTip } from '../../git/merged-refs';
import { openAndRecover } from '../../git/open';
import { exactBranch } from '../../git/refs';
import { changeTasks } from '../../repo/merge/ask-for-changes';
import { mergedState, removeMergedBranches } from '../../repo/merge/merged-branches';
import type { Repository } from '../../git/repository';
import type { Home } from '../../store/home';
import type { TeamConfig } from '../../../shared/team';
import type { Directory } from '../../views/directory';
import { editTasks } from '../../views/edit-tasks';

/** By default into its base, or the checkout's branch if the base is no local one. */
async function mergeOf(
  team: TeamConfig,
  given: string | undefined,
): Promise<{ repo: Repository; plan: MergePlan }> {
  const repo = await openAndRecover(team.repo);
  const into = given ?? ((await exactBranch(repo.root, team.base)) && team.base);
  const request = { branch: team.branch, into, at: await teamTip(team) };
  return { repo, plan: await planMerge(repo, request) };
}

export function reviewHandlers(home: Home, teams: Directory): Handlers<typeof reviewContract> {
  return {
    'team.diff': async ({ team, into }) => {
      const { repo, plan } = await mergeOf(await teams.configOf(team), into);
      return (await effectOf(repo, plan)).files;
    },
    'team.askForChanges': async ({ team, into, comments }) => {
      const [opened, store] = await Promise.all([teams.open(team), teams.control(team)]);
      const config = await store.config.read();
      const { plan } = await mergeOf(config, into);
      const drafts = await changeTasks(config, await opened.tasks(), plan, comments);
      const edits = drafts.map((draft) => ({ op: 'create' as const, ...draft }));
      return (await editTasks(opened, edits)).tasks;
    },

    'team.merged': async ({ team }) => mergedState(home, await teams.control(team)),
    'team.removeBranches': async ({ team, only }) => {
      const isWanted = (name: string): boolean => only?.includes(name) ?? true;
      return { branches: await removeMergedBranches(home, await teams.control(team), isWanted) };
    },
    'team.restoreBranches': async ({ team }) => ({
      branches: await restoreBranches(await teams.configOf(team)),
    }),
  };
}
