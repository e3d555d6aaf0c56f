import { KumikiError } from '../../../shared/errors';
import { USER } from '../../../shared/names';
import type { Task } from '../../../shared/task';
import { findMergedPart, withMergedPart } from '../../git/inspect/merged';
import { pastMerges } from '../../git/merge/history';
import { keepMerged, teamTip } from '../../git/merged-refs';
import { openAndRecover } from '../../git/open';
import { isAncestor, resolveNamed } from '../../git/refs';
import type { TeamStore } from '../../store/team-store';
import { findMember } from '../roster';

/**
 * A task whose branch starts at `ref`. Whoever takes it gets the team branch merged in, conflicts
 * and all, and landing it puts `ref` on the team branch.
 */
export async function createMergeTask(
  store: TeamStore,
  ref: string,
  owner?: string,
  createKey?: string,
): Promise<Task> {
  const config = await store.config.read();
  const { repo, branch } = config;
  const commit = await resolveNamed(repo, ref);
  if (!commit) {
    throw new KumikiError('not_found', `${repo} has no branch or commit ${JSON.stringify(ref)}.`);
  }
  const tip = (await teamTip(config)) ?? config.baseCommit;
  if (await isAncestor(repo, commit, tip)) {
    throw new KumikiError('refused', `${branch} already holds all of ${ref}.`);
  }
  // If `ref` holds a squash of the team's work, that must not conflict with the work itself.
  const opened = await openAndRecover(repo);
  const part = await findMergedPart(opened, { tip, into: commit }, await pastMerges(opened));
  const mergeIn = part ? await withMergedPart(repo, commit, part.upTo) : commit;
  if (mergeIn !== commit) await keepMerged(config, mergeIn);
  const task = await store.tasks.create(
    {
      subject: `Merge ${ref} into the team branch`,
      activeForm: `Merging ${ref}`,
      description: `This task's branch starts at ${ref}, with the team branch merged in. Resolve any conflicts so that the work of both sides still does its job, and make the check pass. Change nothing else.`,
      owner: owner === undefined || owner === USER ? owner : findMember(config, owner).name,
    },
    { createdBy: USER, createKey, mergeIn },
  );
  await store.events.append({
    type: 'task',
    at: Date.now(),
    taskId: task.id,
    by: USER,
    text: 'created it',
  });
  return task;
}
