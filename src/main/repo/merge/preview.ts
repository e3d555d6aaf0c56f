import { join } from 'node:path';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { filesWithNewMarkers } from '../../git/commit/markers';
import type { MergePlan } from '../../git/merge/plan';
import { effectOf } from '../../git/merge/preview';
import type { UserEnvironment } from '../user-environment';
import { requireHooksSeen, unseenHookChanges } from './hooks';
import { openMerge, type Merge, type OpenRequest } from './open';
import { storyOf } from './story';
import { ProjectCommands } from '../project-commands';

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
  const [story, effect, commands] = await Promise.all([
    storyOf(user.home, merge),
    effectOf(repo, plan),
    ProjectCommands.open(user, merge),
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
    check: commands.commandOf('check'),
    checkout: join(checkout, commands.project.folder),
    untrustedCheck: commands.untrusted('check'),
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

/** What was reviewed or checked is what is merged. A conflict merges nothing, and is reported as such. */
function requireAsSeen(plan: MergePlan, seen: { tip?: string; tree?: string }): void {
  const refuse = (what: string): never => {
    throw new KumikiError('refused', `${what} has changed since the preview: look at it again.`);
  };
  if (seen.tip !== undefined && seen.tip !== plan.tip) refuse(plan.branch);
  if (seen.tree !== undefined && seen.tree !== plan.tree && plan.conflicts.length === 0) {
    refuse('The result of the merge');
  }
}
