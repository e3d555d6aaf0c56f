import { branchPrefix } from '../../../shared/names';
import type { TeamConfig } from '../../../shared/team';
import { projectFolder } from '../../project/folder';
import {
  findResolution,
  listResolutions,
  readProgress,
  type ResolutionProgress,
} from '../../git/merge/by-hand';
import { planMerge, type MergePlan, type MergeRequest } from '../../git/merge/plan';
import { teamTip } from '../../git/merged-refs';
import { commonDirOf, openMainAndRecover, openAndRecover } from '../../git/open';
import type { Repository } from '../../git/repository';
import type { Home } from '../../store/home';
import { readTeamWorktrees } from '../repo-teams';

/** What every merge command starts from. */
export interface Merge {
  repo: Repository;
  plan: MergePlan;
  /** The team whose branch it is. */
  team?: TeamConfig;
  /** Whose settings count. */
  checkout: string;
  /** Its sub-folder: the team's, or else the one that the request came from. */
  folder?: string;
  /** The scratch worktree in which its conflicts are being resolved. */
  resolvingIn?: string;
  /** With `byHand`. The plan then has the resolution in it. */
  progress?: ResolutionProgress;
}

export interface OpenRequest extends MergeRequest {
  repo: string;
  byHand?: boolean;
}

export async function openMerge(home: Home, request: OpenRequest): Promise<Merge> {
  const here = await openAndRecover(request.repo);
  // Asked from inside a scratch worktree, it is about that one's merge, which will remove it.
  const inside = (await listResolutions(here)).find(({ path }) => path === here.root);
  const repo = inside ? await openMainAndRecover(here.root) : here;
  const team = await teamOfBranch(home, repo, request.branch);
  const plan = await planMerge(repo, {
    branch: request.branch,
    into: request.into ?? inside?.into,
    at: team?.branch === request.branch ? await teamTip(team) : undefined,
  });
  const resolution = await findResolution(repo, plan);
  const checkout = team?.repo ?? repo.root;
  const folder = team ? team.folder : await projectFolder(here.root, request.repo);
  const merge = { repo, plan, team, checkout, folder, resolvingIn: resolution?.path };
  if (!resolution || !request.byHand) return merge;
  const progress = await readProgress(repo, plan, resolution);
  return { ...merge, plan: progress.plan, progress };
}

/** Another clone may have a branch of the same name, and must not get this team's commands. */
export async function teamOfBranch(
  home: Home,
  repo: Repository,
  branch: string,
): Promise<TeamConfig | undefined> {
  const teams = await readTeamWorktrees(home);
  const team = teams.find(({ name }) => branch.startsWith(branchPrefix(name)))?.config;
  return team && (await commonDirOf(team.repo)) === repo.commonDir ? team : undefined;
}
