import type { Handlers, InputOf } from '../../../shared/contract';
import type { mergeContract } from '../../../shared/contract/git/merge';
import { pastMerges } from '../../git/merge/history';
import { applyMerge, type CommitChoice } from '../../git/merge/merge';
import { publish } from '../../repo/pull-request/publish';
import { branchRef, resolveCommit } from '../../git/refs';
import { openAndRecover } from '../../git/open';
import type { Job } from '../../repo/job';
import { finishByHand, resolveByHand } from '../../repo/merge/by-hand';
import { checkMerge } from '../../repo/merge/check';
import { thenFollowBase, undoWithTeam } from '../../repo/merge/follow';
import { hookWorktreeFor } from '../../repo/merge/hook-worktree';
import { openMerge, type Merge } from '../../repo/merge/open';
import { landingsOf, storyOf } from '../../repo/merge/story';
import { openReviewed, previewOf } from '../../repo/merge/preview';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Caller } from '../caller';

export function mergeHandlers(user: UserEnvironment): Handlers<typeof mergeContract, Caller> {
  const { home } = user;

  async function choiceFor(
    merge: Merge,
    { squash, rebase, message }: InputOf<'merge.apply'>,
    job: Job,
  ): Promise<CommitChoice> {
    message ??= (await storyOf(home, merge)).message;
    const landings = rebase ? await landingsOf(home, merge) : undefined;
    const hookWorktree = hookWorktreeFor(user, merge, job);
    return { squash, rebase, landings, message, signal: job.signal, hookWorktree };
  }

  return {
    'merge.preview': async (request) => previewOf(user, await openMerge(home, request)),
    'merge.check': (request, { jobs }) =>
      jobs.run(request.job, async (job) => checkMerge(user, await openMerge(home, request), job)),

    'merge.apply': (request, { jobs }) =>
      jobs.run(request.job, async (job) => {
        const merge = await openReviewed(user, request);
        const choice = await choiceFor(merge, request, job);
        return thenFollowBase(home, merge, await applyMerge(merge.repo, merge.plan, choice));
      }),

    'merge.publish': (request, { jobs }) =>
      jobs.run(request.job, async (job) => ({
        url: await publish(user, await openReviewed(user, request), request, job),
      })),

    'merge.resolve': async (request) =>
      resolveByHand(user, await openMerge(home, { ...request, byHand: true })),
    'merge.finish': (request, { jobs }) =>
      jobs.run(request.job, async (job) => {
        const merge = await openReviewed(user, { ...request, byHand: true });
        const choice = await choiceFor(merge, request, job);
        return thenFollowBase(home, merge, await finishByHand(user, merge, choice));
      }),

    'merge.stop': ({ job }, { jobs }) => jobs.stop(job),

    'merge.last': async (input) => {
      const repo = await openAndRecover(input.repo);
      const last = (await pastMerges(repo)).at(-1);
      const now = last && (await resolveCommit(repo.root, branchRef(last.into)));
      return last && now === last.after ? last : null;
    },
    'merge.undo': async ({ repo, ...which }) =>
      undoWithTeam(home, await openAndRecover(repo), which),
  };
}
