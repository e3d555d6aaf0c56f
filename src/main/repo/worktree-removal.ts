import { join } from 'node:path';
import type { Removal } from '../../shared/contract/git/worktrees';
import { KumikiError } from '../../shared/errors';
import type { Inspection, Teardown } from '../../shared/git/worktree';
import { inspectWorktree, refusal, inspectOrRefuse } from '../git/inspect/inspect';
import { canonical, filterAsync } from '../git/paths';
import { hasWorktreeAt, openClaimedAndRecover } from '../git/open';
import type { Repository } from '../git/repository';
import { isConfirmed, removeWorktree } from '../git/trash/remove';
import { keepWorktree } from '../git/worktree/worktrees';
import { warn } from '../store/errors';
import { exists } from '../store/files';
import { checksFolder } from '../team/landing/check/worktree';
import { removeCheckWorktrees } from './check-worktrees';
import type { UserEnvironment } from './user-environment';
import type { Job } from './job';
import { ProjectCommands } from './project-commands';
import { policyOf, readTeamWorktrees, teamAt, type TeamWorktrees } from './repo-teams';

interface Target {
  path: string;
  /** Any folder of the repository. */
  repo?: string;
}

export interface RemovalRequest extends Target {
  confirm?: string | true;
  skipTeardown?: boolean;
}

/** Where files go that are not on their repository's volume. */
export const spareTrashOf = ({ home }: UserEnvironment): string => join(home.root, 'trash');

export async function inspectAt(user: UserEnvironment, target: Target): Promise<Inspection> {
  const path = await canonical(target.path);
  const teams = await readTeamWorktrees(user.home);
  const repo = await repositoryOf({ ...target, path }, teams);
  return repo
    ? inspectWorktree(repo, path, policyOf(user.home, teams))
    : refusal(path, notAWorktree(path));
}

export async function keepAt(user: UserEnvironment, target: Target, keep: boolean): Promise<void> {
  const path = await canonical(target.path);
  const repo = await repositoryOf({ ...target, path }, await readTeamWorktrees(user.home));
  if (!repo) throw new KumikiError('not_found', notAWorktree(path));
  await keepWorktree(repo, path, keep);
}

/** The worktrees of a team's check are in no list, so they go with its last member's. */
export async function removeAt(
  user: UserEnvironment,
  request: RemovalRequest,
  label: string,
  job: Job,
): Promise<Removal> {
  const removal = await removeWithTeardown(user, request, job);
  if (removal.status !== 'removed') return removal;
  const team = teamAt(await readTeamWorktrees(user.home), await canonical(request.path));
  if (!team?.config || team.running || !(await exists(checksFolder(team.folder)))) return removal;
  if ((await filterAsync(team.members, ({ path }) => exists(path))).length > 0) return removal;
  try {
    const release = await user.home.team(team.name).lease.acquire(label);
    await removeCheckWorktrees(user, team.config, request).finally(release);
  } catch (error) {
    // They then go with the team, and what was asked for is done.
    warn(error);
  }
  return removal;
}

/** Runs the teardown, then removes. What the teardown changes is inspected with the rest. */
async function removeWithTeardown(
  user: UserEnvironment,
  request: RemovalRequest,
  job: Job,
): Promise<Removal> {
  const { confirm } = request;
  const path = await canonical(request.path);
  const teams = await readTeamWorktrees(user.home);
  const repo = await repositoryOf({ ...request, path }, teams);
  if (!repo) throw new KumikiError('refused', notAWorktree(path));
  const policy = policyOf(user.home, teams);
  const remove = (): Promise<Removal> =>
    removeWorktree(repo, path, { ...policy, confirm, spareTrash: spareTrashOf(user) });
  if (request.skipTeardown || !(await exists(path))) return remove();

  const team = teamAt(teams, path);
  const checkout = team?.checkout ?? repo.root;
  const commands = await ProjectCommands.open(user, { checkout, team: team?.config });
  const untrusted = commands.untrusted('teardown');
  if (untrusted) {
    return {
      ...(await remove()),
      teardown: { command: untrusted, status: 'untrusted', output: '' },
    };
  }
  const command = commands.project.teardown;
  if (!command) return remove();

  const { inspection } = await inspectOrRefuse(repo, path, policy);
  if (!isConfirmed(inspection, confirm)) return { status: 'confirm', inspection };
  const member = team?.members.find((one) => one.path === path)?.name;
  const place = { worktree: path, member, job };
  const { passed, output } = await commands.run(place, { kind: 'teardown', command });
  const teardown: Teardown = { command, status: passed ? 'passed' : 'failed', output };
  if (passed) return { ...(await remove()), teardown };
  return { status: 'confirm', inspection: await inspectWorktree(repo, path, policy), teardown };
}

/** The repository that lists `path`, or failing that the nearest, which will say why it does not. */
async function repositoryOf(
  { path, repo }: Target,
  teams: TeamWorktrees[],
): Promise<Repository | undefined> {
  let nearest: Repository | undefined;
  for (const place of [path, repo, teamAt(teams, path)?.checkout]) {
    const found = place && (await openClaimedAndRecover(await canonical(place)));
    if (found && (await hasWorktreeAt(found, path))) return found;
    if (found && place === path) nearest = found;
  }
  return nearest;
}

function notAWorktree(path: string): string {
  return `${path} is not a worktree. If its folder is gone, name its repository (--repo).`;
}
