import type { Mode } from '../../../../shared/team';
import { fillWorktree } from '../../../git/worktree/fill';
import { openAndRecover } from '../../../git/open';
import { withScratchWorktree } from '../../../git/worktree/scratch';
import type { RunOptions } from '../../../exec/shell/run';
import type { SiteFor, TrialUse } from './servers';

const SETUP_TIMEOUT_MS = 30 * 60_000;

export interface TrialTerms {
  /** The user's own commit, so that nothing which an agent wrote runs. */
  commit: string;
  mode: Mode;
  setup?: string;
  teardown?: string;
}

interface TrialBench {
  mcpSite: SiteFor;
  run: (options: RunOptions) => Promise<unknown>;
  close: () => Promise<void>;
}

/**
 * A member must be told a server's tools before its first call, and only the running server knows
 * them. So the project's servers are started once in a throwaway worktree.
 */
export async function onTrial(
  { commit, mode, setup, teardown }: TrialTerms,
  place: { checkout: string; parent: string; benchAt: (worktree: string) => TrialBench },
  use: TrialUse,
): Promise<void> {
  const repo = await openAndRecover(place.checkout);
  await withScratchWorktree(repo, place.parent, commit, async (worktree) => {
    await fillWorktree(repo, worktree);
    const bench = place.benchAt(worktree);
    const limits = { timeoutMs: SETUP_TIMEOUT_MS, boxed: mode !== 'bypassPermissions' };
    let settingUp: Promise<unknown> | undefined;
    const setUp = (command: string) => (): Promise<unknown> =>
      (settingUp = bench.run({ ...limits, command, purpose: 'setup' }));
    try {
      await use(bench.mcpSite, setup === undefined ? undefined : setUp(setup));
      if (settingUp && teardown) await bench.run({ ...limits, command: teardown });
    } finally {
      await bench.close();
    }
  });
}
