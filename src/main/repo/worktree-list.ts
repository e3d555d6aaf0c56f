import { dirname, join } from 'node:path';
import type { WorktreeView } from '../../shared/git/worktree';
import { listWorktrees, type Worktree } from '../git/worktree/admin';
import { inspectWorktree } from '../git/inspect/inspect';
import { listResolutions, type Resolution } from '../git/merge/by-hand';
import { canonical } from '../git/paths';
import { countDistance } from '../git/refs';
import type { Repository } from '../git/repository';
import { scratchPaths } from '../git/worktree/scratch';
import { mapLimited } from '../lib/concurrency';
import { sizeOf } from '../lib/size';
import { countUncommitted } from '../git/read/status';
import { exists, isInside } from '../store/files';
import type { Home } from '../store/home';
import { checksFolder } from '../team/landing/check/worktree';
import {
  objectionTo,
  policyOf,
  readTeamWorktrees,
  teamAt,
  tryItPath,
  type TeamWorktrees,
} from './repo-teams';

const AT_ONCE = 4;

/** Every worktree but Kumiki's short-lived ones and those of checks, the main checkout first. */
async function lastingWorktrees(home: Home, repo: Repository): Promise<Worktree[]> {
  const [listed, scratch] = await Promise.all([listWorktrees(repo.root), scratchPaths(repo)]);
  const all = await Promise.all(
    listed.map(async (worktree) => ({ ...worktree, path: await canonical(worktree.path) })),
  );
  const folders = (await home.teamNames()).map((team) => checksFolder(home.worktreesDir(team)));
  const checks = await Promise.all(folders.map(canonical));
  return all.filter(({ path }) => !scratch.includes(path) && !checks.includes(dirname(path)));
}

export async function worktreeSizes(home: Home, repo: Repository): Promise<Record<string, number>> {
  const linked = (await lastingWorktrees(home, repo)).filter(({ main }) => !main);
  const sizes: Record<string, number> = {};
  const measure = async ({ path }: Worktree): Promise<void> => {
    sizes[path] = await sizeOf(path);
  };
  await mapLimited(linked, measure, AT_ONCE);
  return sizes;
}

export async function viewWorktrees(home: Home, repo: Repository): Promise<WorktreeView[]> {
  const [worktrees, teams, resolutions] = await Promise.all([
    lastingWorktrees(home, repo),
    readTeamWorktrees(home),
    listResolutions(repo),
  ]);
  const policy = {
    ...policyOf(home, teams),
    objection: (path: string) => Promise.resolve(objectionTo(teams, path)),
  };

  const view = async ({ path, main, head, branch, locked }: Worktree): Promise<WorktreeView> => {
    const owner = ownerOf(repo, path, teams, resolutions);
    const config = teamAt(teams, path)?.config;
    const base = main ? undefined : (config?.branch ?? worktrees[0]?.branch);
    const missing = !(await exists(path));
    const isLinked = await exists(join(path, '.git'));
    const [inspection, distance, changes] = await Promise.all([
      inspectWorktree(repo, path, policy),
      base === undefined ? undefined : countDistance(repo.root, head, base),
      // A broken worktree is still listed; its verdict says what is wrong.
      isLinked ? countUncommitted(path).catch(() => undefined) : undefined,
    ]);
    const kept = locked !== undefined;
    return { ...inspection, main, head, branch, owner, missing, kept, base, ...distance, changes };
  };
  return mapLimited(worktrees, view, AT_ONCE);
}

function ownerOf(
  repo: Repository,
  path: string,
  teams: TeamWorktrees[],
  resolutions: Resolution[],
): WorktreeView['owner'] {
  const resolution = resolutions.find((one) => one.path === path);
  if (resolution) return { kind: 'merge', branch: resolution.branch, into: resolution.into };
  const team = teamAt(teams, path);
  const member = team?.members.find((one) => one.path === path);
  if (team && member) {
    return { kind: 'member', team: team.name, name: member.name, live: member.live };
  }
  if (team && path === tryItPath(team.folder)) return { kind: 'try-it', team: team.name };
  return {
    kind: isInside(path, join(repo.root, '.claude', 'worktrees')) ? 'claude-code' : 'other',
  };
}
