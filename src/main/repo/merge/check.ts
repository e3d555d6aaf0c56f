import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import type { CheckResult } from '../../../shared/task';
import { commitTree } from '../../git/commit/commit-all';
import { withScratchWorktree } from '../../git/worktree/scratch';
import type { UserEnvironment } from '../user-environment';
import type { Job } from '../job';
import type { Merge } from './open';
import { ProjectCommands } from '../project-commands';

/** Runs the check on what the branch would hold after the merge. Null if there is no check. */
export async function checkMerge(
  user: UserEnvironment,
  merge: Merge,
  job: Job,
): Promise<CheckResult | null> {
  const { repo, plan } = merge;
  const commands = await ProjectCommands.open(user, merge);
  const command = commands.commandOf('check');
  if (!command) return null;
  if (plan.conflicts.length > 0) {
    throw new KumikiError('refused', 'The merge has conflicts, so there is no result to check.');
  }
  const commit = await commitTree(repo.root, {
    tree: plan.tree,
    parents: [...new Set([plan.base, plan.tip])],
    message: `Trial merge of ${plan.branch} into ${plan.into}`,
  });
  const parent = join(user.home.root, 'worktrees', '.checks');
  const result = await withScratchWorktree(repo, parent, commit, async (worktree) => {
    const setup = commands.commandOf('setup');
    const problems = await commands.fill(repo, worktree);
    try {
      const [place, check] = [
        { worktree, job },
        { kind: 'check', command },
      ] as const;
      const last = setup
        ? await commands.run(place, { kind: 'setup', command: setup }, check)
        : await commands.run(place, check);
      return { ...last, output: [...problems, last.output].join('\n') };
    } finally {
      await commands.undoSetup(worktree);
    }
  });
  // A check that passed would be taken as leave to merge.
  job.signal.throwIfAborted();
  return result;
}
