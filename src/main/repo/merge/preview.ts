import { join } from 'node:path';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { filesWithNewMarkers } from '../../git/commit/markers';
import { effectOf } from '../../git/merge/preview';
import type { UserEnvironment } from '../user-environment';
import { requireHooksSeen, unseenHookChanges } from './hooks';
import { openMerge, requireAsSeen, type Merge, type OpenRequest } from './open';
import { storyOf } from './story';
import { commandOf, projectAt, untrustedCommand } from '../project-commands';

/** Unfinished work is saved with its conflicts, and a task's own branch has passed no landing. */
async function unresolvedIn({ repo, plan, team }: Merge): Promise<string | undefined> {
  if (!team || plan.branch === team.branch || plan.conflicts.length > 0) return undefined;
  const files = await filesWithNewMarkers(repo.root, plan.base, plan.tree);
  if (files.length === 0) return undefined;
  return `${plan.branch} holds unresolved conflicts in ${files.join(', ')}: have a teammate finish it.`;
}

export async function previewOf(user: UserEnvironment, merge: Merge): Promise<MergePreview> {
  const { repo, plan, team, checkout, resolvingIn, progress } = merge;
  const { branch, into, tip, base, tree, conflicts } = plan;
  const [story, effect, project] = await Promise.all([
    storyOf(user.home, merge),
    effectOf(repo, plan),
    projectAt(user, checkout, merge.folder),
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
    hookChanges: await unseenHookChanges(user, merge),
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

/** Opens a merge that is to be made or published, and refuses one that is not as the user saw it. */
export async function openReviewed(
  user: UserEnvironment,
  request: OpenRequest & { tip?: string; tree?: string; hookChanges?: string[] },
): Promise<Merge> {
  const merge = await openMerge(user.home, request);
  requireAsSeen(merge.plan, request);
  const unresolved = await unresolvedIn(merge);
  if (unresolved) throw new KumikiError('refused', unresolved);
  await requireHooksSeen(user, merge, request.hookChanges);
  return merge;
}
