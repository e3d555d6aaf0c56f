import { PencilLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../shared/format';
import { LEAD } from '../../shared/names';
import type { Outcome } from '../../shared/team';
import type { TeamView } from '../../shared/views';
import { call } from '../state/bridge';
import { useTeam } from '../state/team';
import type { Tone } from '../ui/Badge';
import { attempt } from '../ui/toast';
import { useLastMerge } from '../worktrees/useLastMerge';
import { ActionButton } from './ActionButton';
import { Banner } from './Banner';

const ENDINGS: Record<Outcome['status'], { tone: Tone; title: string; next: string }> = {
  finished: {
    tone: 'success',
    title: 'Every task has landed.',
    next: 'Your checkout changes only when you merge.',
  },
  stalled: {
    tone: 'accent',
    title: 'The run could not go on.',
    next: 'Edit the tasks or send a message, and it continues.',
  },
  failed: { tone: 'danger', title: 'The run failed.', next: 'Resume once that is fixed.' },
  stopped: {
    tone: 'neutral',
    title: 'The run was stopped.',
    next: 'Resume goes on where it left off.',
  },
  drafted: { tone: 'neutral', title: 'The draft is done.', next: 'Resume runs it.' },
};

function DraftBanner({ team }: { team: TeamView }): ReactNode {
  const hasLead = team.members.some(({ name }) => name === LEAD);
  let text = 'Edit the tasks as you like, then press Start.';
  if (team.state === 'running')
    text = 'The lead is drafting. No task begins until you press Start.';
  else if (!hasLead && team.members.length === 0)
    text = 'Draw the tasks, add teammates, then press Start.';
  return (
    <Banner tone="info" icon={PencilLine}>
      <strong>Draft.</strong> {text}
    </Banner>
  );
}

function OutcomeBanner({ team, outcome }: { team: TeamView; outcome: Outcome }): ReactNode {
  const hasTasks = useTeam(({ tasks }) => tasks.size > 0);
  const { status, reason, unlanded, endedAt } = outcome;
  const isAnswer = status === 'finished' && !hasTasks;
  const merge = useLastMerge(status === 'finished' ? team.repo : undefined);
  const isMerged = merge !== undefined && merge.branch === team.branch && merge.at > endedAt;
  const ending = isMerged
    ? {
        tone: 'success' as const,
        title: `Merged into ${merge.into}.`,
        next: 'Clean up or undo in Worktrees.',
      }
    : ENDINGS[status];
  const { tone, title, next } = isAnswer
    ? {
        tone: 'neutral' as const,
        title: 'The run ended with no tasks.',
        next: 'Read the lead’s answer; a message continues it.',
      }
    : ending;

  return (
    <Banner
      tone={tone}
      dismissAs={`outcome ${team.id} ${endedAt}`}
      onDismiss={() => attempt(call('team.dismiss', { team: team.id }))}
      actions={
        <>
          {(isMerged || unlanded.length > 0) && (
            <ActionButton action="view.worktrees" size="small" />
          )}
          {status === 'finished' && hasTasks && !isMerged && (
            <ActionButton action="team.merge" size="small">
              Review…
            </ActionButton>
          )}
        </>
      }
    >
      <strong>{title}</strong> {status !== 'stopped' && reason}{' '}
      {team.draft ? 'Send the lead a message to go on drafting, or press Start.' : next}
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
