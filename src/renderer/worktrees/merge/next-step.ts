/** What the merge dialog's main button says and does, given the preview and the user's choices. */
import { splitMessage } from '../../../shared/git/commit';
import type { MergePreview } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { isFetchedBranch } from '../../../shared/names';
import type { Task } from '../../../shared/task';
import type { TeamView } from '../../../shared/views';
import { canOpenIn } from '../../hosts/folders';
import { callApi, callOn } from '../../state/bridge';
import { showTaskPanel } from '../../state/layout';
import type { Submit } from '../../ui/overlays/Dialog';
import { toast } from '../../ui/overlays/toast';
import { openFolder } from '../Folder';
import type { JobRunner } from '../jobs';
import { changing } from '../refresh';
import type { MergeEnding, MergeDraft } from './draft';
import type { MergeCheckState } from './useCheck';

export const HAND_OVER = 'Hand it over';

interface Situation {
  host: string;
  repo: string;
  preview: MergePreview;
  draft: MergeDraft;
  /** The team that could resolve a conflict. */
  team?: TeamView;
  check: MergeCheckState;
  jobs: JobRunner;
  onEnd: (ending: MergeEnding) => void;
}

export function messageIn(
  preview: MergePreview,
  draft: MergeDraft,
): { title: string; body: string } {
  const proposed = splitMessage(preview.message);
  return { title: draft.title ?? proposed.title, body: draft.body ?? proposed.body };
}

/** A merge that was resolved by hand has no branch to push, and nor has a fetched one. */
export function wayOf({ byHand, branch }: MergePreview, { way }: MergeDraft): MergeDraft['way'] {
  return way === 'publish' && (byHand ?? isFetchedBranch(branch)) ? 'merge' : way;
}

/** Once the team branch holds both sides, it merges cleanly. A side it holds already is refused. */
async function handOver(team: TeamView, preview: MergePreview, owner?: string): Promise<void> {
  const refs = [preview.branch, preview.into].filter((ref) => ref !== team.branch);
  const tasks: Task[] = [];
  let refusal: KumikiError | undefined;
  for (const ref of refs) {
    try {
      tasks.push(await callApi('team.handOver', { team: team.id, ref, owner }));
    } catch (error) {
      if (!(error instanceof KumikiError) || error.code !== 'refused') throw error;
      refusal = error;
    }
  }
  const [first] = tasks;
  if (!first) throw refusal ?? new Error('There is nothing to hand over.');
  const added = tasks.map(({ id, subject }) => `#${id} ${subject}`).join(', and ');
  toast(`Added ${added}. After that has landed, merge the team branch.`, {
    action: { label: 'Show', run: () => showTaskPanel(first.id) },
  });
}

function resolveStep({ host, repo, preview: { branch, into } }: Situation, label: string): Submit {
  return {
    label,
    async run() {
      const { path, problems } = await changing(
        callOn(host, 'merge.resolve', { repo, branch, into }),
      );
      if (problems.length > 0) toast(problems.join('\n'), { error: true });
      if (canOpenIn(host, 'editor')) await openFolder(host, path, 'editor');
      return 'stay';
    },
  };
}

function publishStep({ host, repo, preview, draft, jobs, onEnd }: Situation): Submit {
  const { branch, into, tip, hookChanges } = preview;
  const request = { repo, branch, into, tip, hookChanges, ...messageIn(preview, draft) };
  return {
    label: 'Push and open a pull request',
    disabled: request.title.trim() === '',
    waitsFor: 'Pushing the branch…',
    onStop: jobs.stop,
    async run() {
      const published = jobs.run((job) => callOn(host, 'merge.publish', { ...request, job }));
      onEnd({ preview, ...(await changing(published)) });
      return 'stay';
    },
  };
}

function commitStep({ host, repo, preview, draft, check, jobs, onEnd }: Situation): Submit {
  const { branch, into, tip, tree, conflicts, inTheWay, obstacle, byHand } = preview;
  const { title, body } = messageIn(preview, draft);
  const [squash, rebase] = [draft.way === 'squash', draft.way === 'rebase'];
  const message = rebase ? undefined : `${title}\n\n${body}`.trim();
  const request = { repo, branch, into, tip, tree, squash, rebase, message };
  const verb = squash ? 'Squash' : rebase ? 'Rebase' : 'Merge';
  const act = byHand ? 'Finish' : verb;
  const isUnchecked =
    ['offered', 'running', 'setup-failed', 'broken'].includes(check.state) ||
    preview.untrustedCheck !== undefined;
  const label = isUnchecked ? `${act} without the check` : byHand ? 'Finish the merge' : verb;
  const isBlocked = conflicts.length > 0 || inTheWay.length > 0 || obstacle !== undefined;
  return {
    label: check.state === 'failed' ? `${act} anyway` : label,
    disabled: (!rebase && title.trim() === '') || isBlocked,
    waitsFor: 'Committing, with your hooks…',
    onStop: jobs.stop,
    async run() {
      const command = byHand ? 'merge.finish' : 'merge.apply';
      const result = await changing(
        jobs.run((job) =>
          callOn(host, command, { ...request, hookChanges: preview.hookChanges, job }),
        ),
      );
      if (result.commit === null) {
        throw new Error(
          `Nothing was merged: ${into} has moved, and now conflicts in ${result.conflicts.join(', ')}.`,
        );
      }
      onEnd({ preview, result });
      return 'stay';
    },
  };
}

export function nextMergeStep(situation: Situation): Submit {
  const { repo, preview, draft, team, onEnd } = situation;
  const { into, conflicts, upToDate, byHand } = preview;
  if (upToDate) {
    const result = { commit: null, conflicts, into, repo, upToDate, warnings: [] };
    return {
      label: 'Go on to clean-up',
      run() {
        onEnd({ preview, result });
        return 'stay';
      },
    };
  }
  if (byHand?.stage === 'overtaken') return resolveStep(situation, 'Resolve the new conflicts');
  if (!byHand && conflicts.length > 0) {
    if (!team || draft.resolver === 'user') return resolveStep(situation, 'Resolve by hand');
    return { label: HAND_OVER, run: () => handOver(team, preview, draft.owner) };
  }
  return wayOf(preview, draft) === 'publish' ? publishStep(situation) : commitStep(situation);
}
