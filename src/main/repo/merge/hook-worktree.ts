import { join } from 'node:path';
import type { HookWorktree } from '../../git/merge/pre-commit';
import { proposeFor } from '../../project/manifests/proposal';
import type { Project } from '../../project/settings';
import type { Job } from '../job';
import { commandOf, fillForTeam, projectAt, runProjectCommands } from '../project-commands';
import type { UserEnvironment } from '../user-environment';
import type { Merge } from './open';

/** `pre-commit` may run the tests, so it gets the files, packages and variables that a check does. */
export function hookWorktreeFor(
  user: UserEnvironment,
  { repo, team, checkout, folder }: Merge,
  job: Job,
): HookWorktree {
  let read: Promise<Project> | undefined;
  const readProject = (): Promise<Project> => (read ??= projectAt(user, checkout, folder));
  return {
    parent: join(user.home.root, 'worktrees', '.checks'),

    async setUp(worktree) {
      const project = await readProject();
      const place = { checkout, worktree, team, job };
      const problems = await fillForTeam(user, repo, project, place);
      const isProposed = !team && project.setup === undefined;
      const command = isProposed
        ? (await proposeFor(worktree, folder)).setup
        : commandOf('setup', project, team);
      if (!command) return problems;
      const { passed, output } = await runProjectCommands(user, project, { ...place, isProposed }, [
        { kind: 'setup', command },
      ]);
      // Many a hook needs no packages, so it still runs.
      return passed ? problems : [...problems, `Setup had failed there:\n${output}`];
    },

    async run(worktree, command) {
      const place = { checkout, worktree, team, job: { ...job, onOutput: () => undefined } };
      const { passed, output } = await runProjectCommands(user, await readProject(), place, [
        { kind: 'git hook', command },
      ]);
      // The first line only repeats the command.
      return { passed, output: output.slice(output.indexOf('\n') + 1) };
    },

    async tearDown(worktree) {
      const project = await readProject();
      const command = commandOf('setup', project, team) && project.teardown;
      if (!command) return;
      await runProjectCommands(user, project, { checkout, worktree, team }, [
        { kind: 'teardown', command },
      ]);
    },
  };
}
