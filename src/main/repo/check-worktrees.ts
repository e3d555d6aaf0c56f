import type { TeamConfig } from '../../shared/team';
import { deleteFolder } from '../store/delete-folder';
import { openAndRecover } from '../git/open';
import { exists } from '../store/files';
import { checksFolder, checkWorktreesIn } from '../team/landing/check/worktree';
import type { UserEnvironment } from './user-environment';
import { projectAt, runProjectCommands } from './project-commands';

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
    const project = await projectAt(user, repo.root, team.folder);
    for (const worktree of await checkWorktreesIn(repo, teamFolder)) {
      const { name, path } = worktree;
      if (project.teardown && !skipTeardown && (await exists(path))) {
        const port = await worktree.port();
        const place = { checkout: repo.root, worktree: path, team, member: name, port };
        await runProjectCommands(user, project, place, [
          { kind: 'teardown', command: project.teardown },
        ]);
      }
      await worktree.discard();
    }
  }
  await deleteFolder(checksFolder(teamFolder));
}
