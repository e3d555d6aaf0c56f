import type { TeamConfig } from '../../shared/team';
import { deleteFolder } from '../store/delete-folder';
import { openAndRecover } from '../git/open';
import { exists } from '../store/files';
import { checksFolder, checkWorktreesIn } from '../team/landing/check/worktree';
import type { UserEnvironment } from './user-environment';
import { ProjectCommands } from './project-commands';

/** Tears down and deletes the worktrees of a team's check. The caller holds the team's lease. */
export async function removeCheckWorktrees(
  user: UserEnvironment,
  team: TeamConfig,
  { skipTeardown = false } = {},
): Promise<void> {
  const teamFolder = user.home.worktreesDir(team.name);
  if (!(await exists(checksFolder(teamFolder)))) return;
  if (await exists(team.repo)) {
    const repo = await openAndRecover(team.repo);
    const commands = await ProjectCommands.open(user, { checkout: repo.root, team });
    const command = commands.project.teardown;
    for (const worktree of await checkWorktreesIn(repo, teamFolder)) {
      const { name, path } = worktree;
      if (command && !skipTeardown && (await exists(path))) {
        const place = { worktree: path, member: name, port: await worktree.port() };
        await commands.run(place, { kind: 'teardown', command });
      }
      await worktree.discard();
    }
  }
  await deleteFolder(checksFolder(teamFolder));
}
