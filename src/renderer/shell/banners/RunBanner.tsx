import { PencilLine } from 'lucide-react';
import { withoutFlags } from '../../ui/format';
import type { ReactNode } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { plural } from '../../../shared/format';
import type { Outcome } from '../../../shared/team';
import type { TeamView } from '../../../shared/views';
import { callApi } from '../../state/bridge';
import { useLayout } from '../../state/layout';
import { useTeam } from '../../state/team';
import { attempt } from '../../ui/overlays/toast';
import { ActionButton } from '../actions/ActionButton';
import { Banner } from './Banner';
import { countTasks, describeDraft, describeEnding, hasLead, isAllLanded } from '../standing';
import { useMergedInto } from '../useMergedInto';

function DraftBanner({ team }: { team: TeamView }): ReactNode {
  const text = useTeam(({ tasks }) => describeDraft(team, tasks.size));
  if (!text) return null;
  return (
    <Banner tone="info" icon={PencilLine}>
      <strong>Draft.</strong> {text}
    </Banner>
  );
}

function OutcomeBanner({ team, outcome }: { team: TeamView; outcome: Outcome }): ReactNode {
  const counts = useTeam(useShallow(countTasks));
  const isInWorktrees = useLayout(({ view }) => view === 'worktrees');
  const { status, reason, unlanded, endedAt } = outcome;
  const mergedInto = useMergedInto(team);
  const isMerged = mergedInto !== undefined;
  const { tone, title, next } = describeEnding(team, status, counts, mergedInto);
  const nextForDraft = hasLead(team)
    ? 'Send the lead a message to go on drafting, or press Start.'
    : 'Press Start once that is fixed.';
  const isAllWell =
    isAllLanded(team, counts) && !reason && unlanded.length === 0 && !outcome.unchecked;
  // The pull request's banner then says where the work stands.
  if (isAllWell && !isMerged && team.pullRequest?.state === 'open') return null;

  return (
    <Banner
      tone={tone}
      dismissAs={`outcome ${team.id} ${endedAt}`}
      onDismiss={() => attempt(callApi('team.dismiss', { team: team.id }))}
      actions={
        !isInWorktrees &&
        (isMerged || unlanded.length > 0) && <ActionButton action="view.worktrees" size="small" />
      }
    >
      <strong>{title}</strong> {status !== 'stopped' && reason && withoutFlags(reason)}{' '}
      {team.draft ? nextForDraft : next}
      {outcome.unchecked !== undefined && (
        <p>{plural(outcome.unchecked, 'task')} landed unchecked.</p>
      )}
      {unlanded.length > 0 && (
        <p>
          Work that did not land is kept on {plural(unlanded.length, 'branch', 'branches')}:{' '}
          <code>{unlanded.join(', ')}</code>
        </p>
      )}
    </Banner>
  );
}

/** Where the run stands when it is not simply running, and the next step. */
export function RunBanner({ team }: { team: TeamView }): ReactNode {
  const { state, draft, outcome } = team;
  if (state === 'interrupted') {
    return (
      <Banner tone="accent">
        <strong>The last run was cut off.</strong> Nothing is lost: {draft ? 'Start' : 'Resume'}{' '}
        brings back every member with its conversation and its task.
      </Banner>
    );
  }
  if (draft && outcome?.status !== 'failed') return <DraftBanner team={team} />;
  if (state === 'paused') {
    return (
      <Banner>
        <strong>Paused.</strong> No new model call is made until you resume.
      </Banner>
    );
  }
  return state === 'ended' && outcome && <OutcomeBanner team={team} outcome={outcome} />;
}
