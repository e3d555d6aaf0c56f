import type { OutputOf } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';
import type { TeamConfig } from '../../shared/team';
import { readSetupStamp } from '../exec/setup';
import { follow } from '../git/worktree/follow';
import { teamTip } from '../git/merged-refs';
import { openAndRecover } from '../git/open';
import type { Repository } from '../git/repository';
import { addWorktree } from '../git/worktree/worktrees';
import { KeyedMutex } from '../lib/concurrency';
import type { UserEnvironment } from './user-environment';
import type { Job } from './job';
import { ProjectCommands } from './project-commands';
import { tryItPath } from './repo-teams';
import type { TeamStore } from '../store/team-store';

const preparing = new KeyedMutex();

/** Detached, since no task can land while the team branch is checked out. */
export async function tryIt(
  user: UserEnvironment,
  store: TeamStore,
  job: Job,
): Promise<OutputOf<'worktree.tryIt'>> {
  const team = await store.config.read();
  const path = tryItPath(user.home.worktreesDir(team.name));
  return preparing.take(async () => {
    const repo = await openAndRecover(team.repo);
    const tip = await teamTip(team);
    if (!tip) throw new KumikiError('not_found', `The team branch ${team.branch} is gone.`);
    await addWorktree(repo, path, tip);
    const hindrance = await follow(repo, path, tip);
    if (hindrance) {
      return { path, problems: [`It was not moved to the newest commit. ${hindrance}`] };
    }
    return { path, problems: await setUp(user, { repo, team, path, tip }, job) };
  }, path);
}

async function setUp(
  user: UserEnvironment,
  { repo, team, path, tip }: { repo: Repository; team: TeamConfig; path: string; tip: string },
  job: Job,
): Promise<string[]> {
  const commands = await ProjectCommands.open(user, { checkout: repo.root, team });
  const untrusted = commands.untrusted('setup');
  const setup = commands.commandOf('setup');
  // It may build the project too, so each new commit counts.
  const stamp = await readSetupStamp(path, setup);
  if (stamp.says(tip, untrusted)) return [];

  const problems = await commands.fill(repo, path);
  if (untrusted) problems.push(`Setup did not run, as the repository is not trusted: ${untrusted}`);
  if (setup) {
    const { passed } = await commands.run(
      { worktree: path, job },
      { kind: 'setup', command: setup },
    );
    if (!passed) problems.push(`Setup failed: ${setup}`);
  }
  if (problems.length === 0) await stamp.write(tip, untrusted);
  return problems;
}
