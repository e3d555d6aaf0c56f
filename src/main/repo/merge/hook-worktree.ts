import { join } from 'node:path';
import type { HookWorktree } from '../../git/merge/pre-commit';
import { proposeFor } from '../../project/manifests/proposal';
import type { Job } from '../job';
import { ProjectCommands } from '../project-commands';
import type { UserEnvironment } from '../user-environment';
import type { Merge } from './open';

/** `pre-commit` may run the tests, so it gets the files, packages and variables that a check does. */
export function hookWorktreeFor(user: UserEnvironment, merge: Merge, job: Job): HookWorktree {
  let opened: Promise<ProjectCommands> | undefined;
  const open = (): Promise<ProjectCommands> => (opened ??= ProjectCommands.open(user, merge));
  return {
    parent: join(user.home.root, 'worktrees', '.checks'),

    async setUp(worktree) {
      const commands = await open();
      const problems = await commands.fill(merge.repo, worktree);
      const isProposed = !merge.team && commands.project.setup === undefined;
      const command = isProposed
        ? (await proposeFor(worktree, merge.folder)).setup
        : commands.commandOf('setup');
      if (!command) return problems;
      const place = { worktree, job, isProposed };
      const { passed, output } = await commands.run(place, { kind: 'setup', command });
      // Many a hook needs no packages, so it still runs.
      return passed ? problems : [...problems, `Setup had failed there:\n${output}`];
    },

    async run(worktree, command) {
      const place = { worktree, job: { ...job, onOutput: () => undefined } };
      const { passed, output } = await (await open()).run(place, { kind: 'git hook', command });
      // The first line only repeats the command.
      return { passed, output: output.slice(output.indexOf('\n') + 1) };
    },

    tearDown: async (worktree) => (await open()).undoSetup(worktree),
  };
}
