import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { branchPrefix } from '../../../shared/names';
import { progressOf, withProgress } from '../../../shared/task';
import { branchRef, isAncestor, moveRef, resolveCommit } from '../../git/refs';
import { removeAbandonedLocks } from '../../git/safety/abandoned-locks';
import { namesIn } from '../../store/files';
import type { Run } from './run';

/** Settles what a process that died may have left half done in the repository and the tasks. */
export async function recover(run: Run): Promise<void> {
  const refs = join(run.context.repo.commonDir, branchRef(branchPrefix(run.config.name)));
  const locks = (await namesIn(refs)).filter((name) => name.endsWith('.lock'));
  await removeAbandonedLocks(locks.map((name) => join(refs, name)));

  const tip = await restoreTeamBranch(run);
  const cwd = run.context.repo.root;
  for (const task of run.board.all) {
    const { stage, landing } = progressOf(task);
    if (task.status === 'completed' || !stage) continue;
    const commit = landing && (await resolveCommit(cwd, landing.to));
    if (landing && commit && (await isAncestor(cwd, commit, tip))) {
      await run.landing.records.markLanded(task.id, task.owner, landing);
    } else {
      await run.store.tasks.update(task.id, (fresh) =>
        withProgress(fresh, { stage: undefined, waitsFor: undefined, landing: undefined }),
      );
    }
  }
  await run.landing.landedWork.verify();
}

/** A team branch that was deleted comes back where its last landing left it. */
async function restoreTeamBranch(run: Run): Promise<string> {
  const { branch, baseCommit } = run.config;
  const cwd = run.context.repo.root;
  const tip = await resolveCommit(cwd, branchRef(branch));
  if (tip) return tip;

  const landings = run.board.all
    .filter(({ status }) => status === 'completed')
    .map(progressOf)
    .sort((a, b) => (a.completedAt ?? 0) - (b.completedAt ?? 0))
    .flatMap(({ landing }) => landing ?? []);
  // Two may be marked in the other order, and a commit by hand breaks the chain, so it takes both.
  const last = landings.findLast(({ to }) => !landings.some(({ from }) => from === to));
  const commit = await resolveCommit(cwd, last?.to ?? baseCommit);
  if (!commit) {
    throw new KumikiError(
      'git',
      `${branch} and its commits are gone: make that branch again where the team should go on.`,
    );
  }
  await moveRef(cwd, branchRef(branch), commit, null);
  return commit;
}
