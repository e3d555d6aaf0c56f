import { CircleAlert, Flag, GitPullRequest, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '../../shared/format';
import { hostOf, LOCAL, nameWithHost } from '../../shared/hosts/host-teams';
import { requestTitle } from '../../shared/request';
import type { Outcome } from '../../shared/team';
import type { Need, TeamView } from '../../shared/views';
import { Composer } from '../chat/Composer';
import { showFetch } from '../hosts/open';
import { callApi } from '../state/bridge';
import { showChat, showView } from '../state/layout';
import { openTeam, useTeam } from '../state/team';
import { replyToLead } from '../teams/fields/controls';
import { Markdown } from '../ui/markdown/Markdown';
import { excerpt } from '../ui/markdown/blocks';
import { Notice } from '../ui/Notice';
import { attempt } from '../ui/overlays/toast';
import { showTeamMerge } from '../worktrees/open';
import { Card } from './Card';
import { withoutFlags } from '../ui/format';
import styles from './Card.module.css';
import { Choice } from './Choice';
import { kindOf, requestPreview } from './kinds';
import { RequestCard } from './RequestCard';
import { useAnswering } from './useAnswering';
import { PullRequestCard } from './PullRequestCard';

const OUTCOMES: Record<Outcome['status'], string> = {
  finished: 'The run finished',
  stalled: 'The run ended with tasks left',
  failed: 'The run failed',
  stopped: 'The run was stopped',
  drafted: 'The lead has drafted the tasks',
};

export function describeNeed(need: Need): { icon: LucideIcon; title: string; preview: string } {
  switch (need.kind) {
    case 'request': {
      const { request } = need;
      return {
        icon: kindOf(request).icon,
        title: requestTitle(request),
        preview: requestPreview(request),
      };
    }
    case 'failure':
      return {
        icon: CircleAlert,
        title: `${need.member} has failed`,
        preview: withoutFlags(need.reason),
      };
    case 'pull_request': {
      const { kind, title, text } = need.news;
      return { icon: GitPullRequest, title, preview: kind === 'check' ? text.slice(-200) : text };
    }
    case 'outcome': {
      const { status, summary, reason } = need.outcome;
      return {
        icon: Flag,
        title: OUTCOMES[status],
        preview: reason ? withoutFlags(reason) : excerpt(summary),
      };
    }
  }
}

export async function openLog(team: string, member: string): Promise<void> {
  await openTeam(team);
  showChat(member);
}

async function openMerge(team: string, show: (view: TeamView) => void): Promise<void> {
  await openTeam(team);
  const { view, problem } = useTeam.getState();
  if (problem !== undefined) throw new Error(problem);
  if (view?.id === team) show(view);
}

interface NeedCardProps<Kind = Need['kind']> {
  need: Extract<Need, { kind: Kind }>;
  meta: ReactNode;
  onAnswer: () => void;
}

function Failure({ need, meta, onAnswer }: NeedCardProps<'failure'>): ReactNode {
  const { team, member, reason } = need;
  const { icon, title } = describeNeed(need);
  const answering = useAnswering();
  const retry = (): Promise<void> => {
    onAnswer();
    return callApi('member.retry', { team, member });
  };
  return (
    <Card icon={icon} title={title} tone="danger" meta={meta}>
      <p>{withoutFlags(reason)}</p>
      {answering.problem && <Notice tone="danger">{answering.problem}</Notice>}
      <div className={styles.choices}>
        <Choice
          variant="accent"
          keys="R"
          answering={answering}
          onClick={() => answering.run(retry)}
        >
          Retry
        </Choice>
        <Choice keys="O" onClick={() => attempt(openLog(team, member))}>
          Open its log
        </Choice>
      </div>
    </Card>
  );
}

function Summary({ need, meta, onAnswer }: NeedCardProps<'outcome'>): ReactNode {
  const { team, outcome } = need;
  const { icon, title } = describeNeed(need);
  const answering = useAnswering();
  const dismiss = (): Promise<void> => {
    onAnswer();
    return callApi('team.dismiss', { team });
  };
  const reply = (message: string): Promise<unknown> => {
    onAnswer();
    return replyToLead(team, message);
  };
  return (
    <Card
      icon={icon}
      title={title}
      tone={outcome.status === 'failed' ? 'danger' : 'neutral'}
      meta={meta}
    >
      {outcome.reason && <p>{withoutFlags(outcome.reason)}</p>}
      {outcome.summary && <Markdown text={outcome.summary} />}
      {outcome.unchecked !== undefined && (
        <Notice>{plural(outcome.unchecked, 'task')} landed unchecked.</Notice>
      )}
      {outcome.unlanded.length > 0 && (
        <p className="small">
          Work that has not landed is kept on{' '}
          {outcome.unlanded.map((branch) => (
            <code key={branch} className={styles.literal}>
              {branch}
            </code>
          ))}
        </p>
      )}
      {outcome.summary && (
        <Composer team={team} place={[team, 'reply']} label="Reply to the lead" onSend={reply} />
      )}
      {answering.problem && <Notice tone="danger">{answering.problem}</Notice>}
      <div className={styles.choices}>
        {outcome.status === 'finished' && (
          <Choice keys="M" onClick={() => attempt(openMerge(team, showTeamMerge))}>
            {nameWithHost(team, 'Review and merge')}…
          </Choice>
        )}
        {outcome.status === 'finished' && hostOf(team) !== LOCAL && (
          <Choice keys="L" onClick={() => attempt(openMerge(team, showFetch))}>
            Merge into a local clone…
          </Choice>
        )}
        <Choice keys="O" onClick={() => attempt(openTeam(team).then(() => showView('graph')))}>
          Open the team
        </Choice>
        <Choice keys="D" answering={answering} onClick={() => answering.run(dismiss)}>
          Dismiss
        </Choice>
      </div>
    </Card>
  );
}

export function NeedCard({ need, ...rest }: NeedCardProps): ReactNode {
  switch (need.kind) {
    case 'request':
      return <RequestCard team={need.team} request={need.request} {...rest} />;
    case 'failure':
      return <Failure need={need} {...rest} />;
    case 'pull_request':
      return <PullRequestCard team={need.team} news={need.news} {...rest} />;
    case 'outcome':
      return <Summary need={need} {...rest} />;
  }
}
