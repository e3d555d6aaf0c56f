import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import type { CheckResult } from '../../../shared/task';
import { commitTree, KUMIKI_IDENTITY } from '../../git/commit/commit-all';
import { withScratchWorktree } from '../../git/worktree/scratch';
import type { UserEnvironment } from '../user-environment';
import type { Job } from '../job';
import type { Merge } from './open';
import { commandOf, fillForTeam, projectAt, runProjectCommands } from '../project-commands';

/** Runs the check on what the branch would hold after the merge. Null if there is no check. */
export async function checkMerge(
  user: UserEnvironment,
  { repo, plan, team, checkout, folder }: Merge,
  job: Job,
): Promise<CheckResult | null> {
  const project = await projectAt(user, checkout, folder);
  const command = commandOf('check', project, team);
  if (!command) return null;
  if (plan.conflicts.length > 0) {
    throw new KumikiError('refused', 'The merge has conflicts, so there is no result to check.');
  }
  const commit = await commitTree(repo.root, {
    tree: plan.tree,
    parents: [...new Set([plan.base, plan.tip])],
    message: `Trial merge of ${plan.branch} into ${plan.into}`,
    identity: KUMIKI_IDENTITY,
  });
  const parent = join(user.home.root, 'worktrees', '.checks');
  const result = await withScratchWorktree(repo, parent, commit, async (worktree) => {
    const setup = commandOf('setup', project, team);
    const place = { checkout, worktree, team };
    const problems = await fillForTeam(user, repo, project, place);
    try {
      const check = { kind: 'check', command } as const;
      const last = await runProjectCommands(
        user,
        project,
        { ...place, job },
        setup ? [{ kind: 'setup', command: setup }, check] : [check],
      );
      return { ...last, output: [...problems, last.output].join('\n') };
    } finally {
      // What setup started, such as a database, would outlive the folder. A stop does not skip this.
      if (setup && project.teardown) {
        await runProjectCommands(user, project, place, [
          { kind: 'teardown', command: project.teardown },
        ]);
      }
    }
  });
  // A check that passed would be taken as leave to merge.
  job.signal.throwIfAborted();
  return result;
}
