import { join } from 'node:path';
import { splitMessage } from '../../../shared/commit';
import type { Handlers, InputOf } from '../../../shared/contract';
import type { mergeCommands, MergePreview } from '../../../shared/contract/merge';
import { KumikiError } from '../../../shared/errors';
import { filesWithNewMarkers } from '../../git/commit/markers';
import { pastMerges } from '../../git/merge/history';
import { applyMerge, undoMerge, type CommitChoice } from '../../git/merge/merge';
import { effectOf } from '../../git/merge/preview';
import { openPullRequest } from '../../git/merge/publish';
import { branchRef, resolveCommit } from '../../git/refs';
import { openAndRecover } from '../../git/open';
import type { ApiContext } from '../context';
import { Jobs, type Job } from '../jobs';
import { finishByHand, resolveByHand } from '../../repo/merge/by-hand';
import { checkMerge } from '../../repo/merge/check';
import { requireHooksSeen, unseenHookChanges } from '../../repo/merge/hooks';
import { openMerge, requireAsSeen, type Merge } from '../../repo/merge/open';
import { storyOf } from '../../repo/merge/story';
import { commandOf, projectAt, untrustedCommand } from '../../repo/project-commands';

export function mergeHandlers(context: ApiContext): Handlers<typeof mergeCommands> {
  const { home } = context;
  const jobs = new Jobs(context);

  async function choiceFor(
    merge: Merge,
    { squash, message }: InputOf<'merge.apply'>,
    { signal }: Job,
  ): Promise<CommitChoice> {
    return { squash, signal, message: message ?? (await storyOf(home, merge)).message };
  }

  async function requireFit(merge: Merge, hookChanges: string[] | undefined): Promise<void> {
    const unresolved = await unresolvedIn(merge);
    if (unresolved) throw new KumikiError('refused', unresolved);
    await requireHooksSeen(context, merge, hookChanges);
  }

  return {
    'merge.preview': async (request) => previewOf(context, await openMerge(home, request)),
    'merge.check': (request) =>
      jobs.run(request.job, async (job) =>
        checkMerge(context, await openMerge(home, request), job),
      ),

    'merge.apply': (request) =>
      jobs.run(request.job, async (job) => {
        const merge = await openMerge(home, request);
        requireAsSeen(merge.plan, request);
        await requireFit(merge, request.hookChanges);
        return applyMerge(merge.repo, merge.plan, await choiceFor(merge, request, job));
      }),

    'merge.publish': (request) =>
      jobs.run(request.job, async ({ signal }) => {
        const merge = await openMerge(home, request);
        requireAsSeen(merge.plan, request);
        await requireFit(merge, request.hookChanges);
        const proposed = splitMessage((await storyOf(home, merge)).message);
        const { title = proposed.title, body = proposed.body } = request;
        const pull = { title, body, signal, skippedHooks: merge.team !== undefined };
        return { url: await openPullRequest(merge.repo, merge.plan, pull) };
      }),

    'merge.resolve': async (request) =>
      resolveByHand(context, await openMerge(home, { ...request, byHand: true })),
    'merge.finish': (request) =>
      jobs.run(request.job, async (job) => {
        const merge = await openMerge(home, { ...request, byHand: true });
        requireAsSeen(merge.plan, request);
        await requireFit(merge, request.hookChanges);
        return finishByHand(context, merge, await choiceFor(merge, request, job));
      }),

    'merge.stop': ({ job }) => jobs.stop(job),

    'merge.last': async (input) => {
      const repo = await openAndRecover(input.repo);
      const last = (await pastMerges(repo)).at(-1);
      const now = last && (await resolveCommit(repo.root, branchRef(last.into)));
      return last && now === last.after ? last : null;
    },
    'merge.undo': async ({ repo, ...which }) => undoMerge(await openAndRecover(repo), which),
  };
}

/** Unfinished work is saved with its conflicts, and a task's own branch has passed no landing. */
async function unresolvedIn({ repo, plan, team }: Merge): Promise<string | undefined> {
  if (!team || plan.branch === team.branch || plan.conflicts.length > 0) return undefined;
  const files = await filesWithNewMarkers(repo.root, plan.base, plan.tree);
  if (files.length === 0) return undefined;
  return `${plan.branch} holds unresolved conflicts in ${files.join(', ')}: have a teammate finish it.`;
}

async function previewOf(context: ApiContext, merge: Merge): Promise<MergePreview> {
  const { repo, plan, team, checkout, resolvingIn, progress } = merge;
  const { branch, into, tip, base, tree, conflicts } = plan;
  const [story, effect, project] = await Promise.all([
    storyOf(context.home, merge),
    effectOf(repo, plan),
    projectAt(context, checkout, merge.folder),
  ]);
  return {
    branch,
    into,
    tip,
    base,
    tree,
    team: team?.name,
    upToDate: plan.contained || plan.empty,
    conflicts,
    hookChanges: await unseenHookChanges(context, merge),
    resolvingIn,
    byHand: progress && { stage: progress.stage, outdated: progress.outdated },
    check: commandOf('check', project, team),
    checkout: join(checkout, project.folder),
    untrustedCheck: untrustedCommand('check', project, team),
    ...story,
    ...effect,
    obstacle: progress?.obstacle ?? effect.obstacle ?? (await unresolvedIn(merge)),
  };
}
