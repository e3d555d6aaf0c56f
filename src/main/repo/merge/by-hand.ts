import { randomBytes } from 'node:crypto';
import { basename, join } from 'node:path';
import type { OutputOf } from '../../../shared/contract';
import type { MergeResult } from '../../../shared/contract/git/merge';
import { KumikiError, messageOf } from '../../../shared/errors';
import { fillWorktree } from '../../git/worktree/fill';
import {
  catchUp,
  commitResolution,
  startResolution,
  type ResolutionProgress,
} from '../../git/merge/by-hand';
import { applyMerge, type CommitChoice } from '../../git/merge/merge';
import { canonical } from '../../git/paths';
import { removeWorktree } from '../../git/trash/remove';
import type { UserEnvironment } from '../user-environment';
import type { Merge } from './open';
import { spareTrashOf } from '../worktree-removal';

export async function resolveByHand(
  { home }: UserEnvironment,
  { repo, plan, progress }: Merge,
): Promise<OutputOf<'merge.resolve'>> {
  const { conflicts } = plan;
  if (progress) {
    refuseIfVoid(progress);
    if (progress.stage === 'overtaken') await catchUp(progress.path, plan);
    return { path: progress.path, conflicts, problems: [] };
  }
  const name = `${basename(repo.root)}-${randomBytes(3).toString('hex')}`;
  const path = await canonical(join(home.root, 'worktrees', '.merges', name));
  await startResolution(repo, plan, path);
  const { problems } = await fillWorktree(repo, path);
  return { path, conflicts, problems };
}

export async function finishByHand(
  user: UserEnvironment,
  { repo, plan, progress }: Merge,
  choice: CommitChoice,
): Promise<MergeResult> {
  const { branch, into, conflicts } = plan;
  if (!progress) {
    throw new KumikiError(
      'not_found',
      `No merge of ${branch} into ${into} is being resolved by hand.`,
    );
  }
  const { path, stage, outdated } = progress;
  refuseIfVoid(progress);
  if (stage === 'open') {
    throw new KumikiError(
      'refused',
      `Still in conflict in ${path}: ${conflicts.join(', ')}. Take out the markers, ======= too; where there are none, choose with "git add" or "git rm".`,
    );
  }

  const result = await applyMerge(repo, plan, choice);
  if (result.commit === null) return result;
  if (outdated && !result.upToDate) {
    result.warnings.push(`${branch} has changed since you began: merge it again for the rest.`);
  }
  try {
    // As a commit it is seen to be merged, so that the trash does not hold it as work at risk.
    await commitResolution(path);
    await removeWorktree(repo, path, { confirm: true, spareTrash: spareTrashOf(user) });
  } catch (error) {
    result.warnings.push(`${path} stays. ${messageOf(error)}`);
  }
  return result;
}

function refuseIfVoid({ obstacle, path }: ResolutionProgress): void {
  if (obstacle) throw new KumikiError('refused', `${obstacle} It is ${path}.`);
}
