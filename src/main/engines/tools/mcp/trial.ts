import { dirname, join } from 'node:path';
import { fillWorktree } from '../../../git/worktree/fill';
import { openAndRecover } from '../../../git/open';
import { withScratchWorktree } from '../../../git/worktree/scratch';
import type { CommandRunner } from '../../../exec/command-runner';
import { followLinks } from '../../../lib/paths';
import type { EngineTeam } from '../../engine';

/**
 * A member must be told a server's tools before its first call, and only the running server knows
 * them. So the project's servers are started once in a throwaway worktree.
 */
export async function onTrial(
  { sandbox, trial, repo: checkout, home, team }: EngineTeam,
  use: (runner: CommandRunner, setUp?: () => Promise<unknown>) => Promise<void>,
): Promise<void> {
  const { commit, mode, setup, teardown } = trial;
  const parent = join(await followLinks(dirname(home.worktreesDir(team))), '.checks');
  const repo = await openAndRecover(checkout);
  const tryIn = async (worktree: string): Promise<void> => {
    await fillWorktree(repo, worktree);
    const runner = sandbox.runner({
      name: 'kumiki',
      cwd: worktree,
      access: () => ({ mode, allow: [] }),
    });
    let settingUp: Promise<unknown> | undefined;
    const setUp = (command: string) => (): Promise<unknown> =>
      (settingUp = runner.run({ kind: 'setup', command }));
    try {
      await use(runner, setup === undefined ? undefined : setUp(setup));
      if (settingUp && teardown) await runner.run({ kind: 'teardown', command: teardown });
    } finally {
      await runner.close();
    }
  };
  await sandbox.withAnyDomain(() => withScratchWorktree(repo, parent, commit, tryIn));
}
