import { Plus } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { engineTitle } from '../../../shared/agent/engines';
import { formatCost } from '../../../shared/format';
import { USER } from '../../../shared/names';
import type { RequestType } from '../../../shared/request';
import type { MemberView } from '../../../shared/views';
import { runAction, useAction } from '../../state/actions';
import { showChat, useLayout } from '../../state/layout';
import { useTeam, useTeamView } from '../../state/team';
import { Avatar } from '../../ui/Avatar';
import { Countdown, stateWord } from '../../ui/member-state';
import styles from './Sidebar.module.css';

const ASKS: Partial<Record<RequestType, string>> = {
  plan_approval: 'Plan needs you',
  permission: 'Needs your permission',
  question: 'Has a question for you',
  review: 'Needs your review',
  broken_check: 'The check needs you',
};

/** What the member does or waits for, in a few words. */
function useStatus({ state, detail, taskId }: MemberView): string {
  const task = useTeam(({ tasks }) => (taskId === undefined ? undefined : tasks.get(taskId)));
  const isDraft = useTeam(({ view }) => view?.draft);
  if (state === 'stopped' && isDraft) return 'Waits for Start';
  if (state === 'failed') return detail === undefined ? 'Failed' : `Failed: ${detail}`;
  const doing = state === 'working' ? (task?.activeForm ?? task?.subject) : undefined;
  return detail ?? doing ?? stateWord(state);
}

interface RowProps {
  member: MemberView;
  /** Shown in place of its state. */
  asks?: string;
  former?: boolean;
}

const MemberRow = memo(function MemberRow({ member, asks, former }: RowProps): ReactNode {
  const { name, role, color, engine, state, retryAt, usage } = member;
  const isShown = useLayout(({ side }) => side?.kind === 'chat' && side.members.includes(name));
  const doing = useStatus(member);
  const status = former ? 'Shut down' : (asks ?? doing);
  const shownState = asks === undefined ? state : 'asks';

  return (
    <li>
      <button
        className={styles.tallRow}
        data-member={name}
        aria-current={isShown}
        title={`${role === '' ? name : `${name}, ${role}`}\n${status}\nShift-click to open beside another log`}
        onClick={(event) => showChat(name, { beside: event.shiftKey })}
      >
        <span className={styles.presence} data-state={shownState}>
          <Avatar name={name} color={color} />
        </span>
        <span className={styles.lines}>
          <span className={styles.line}>
            <span className={styles.label}>
              {name} {engine && <span className={styles.engine}>{engineTitle(engine)}</span>}
            </span>
            {usage.cost !== null && usage.cost > 0 && (
              <span className={styles.cost}>{formatCost(usage.cost)}</span>
            )}
          </span>
          <span className={styles.detail} data-state={shownState}>
            {state === 'retrying' && retryAt !== undefined ? (
              <>
                Retrying <Countdown to={retryAt} />
              </>
            ) : (
              status
            )}
          </span>
        </span>
      </button>
    </li>
  );
});

export function MemberList(): ReactNode {
  const { members, formerMembers, reviewers = [], requests } = useTeamView();
  const canAdd = useAction('team.add') !== undefined;
  const asks = new Map(
    requests
      .filter(({ status, target }) => status === 'pending' && target === USER)
      .map(({ sender, type }) => [sender, ASKS[type] ?? 'Needs you']),
  );
  const former = new Map(formerMembers.map((member) => [member.name, member]));
  for (const { name } of members) former.delete(name);

  if (members.length + former.size === 0 && !canAdd) return null;
  return (
    <section className={styles.members} aria-label="Members">
      <h2 className={styles.heading}>Members</h2>
      <ul className={styles.list}>
        {[...members, ...reviewers].map((member) => (
          <MemberRow key={member.name} member={member} asks={asks.get(member.name)} />
        ))}
        {Array.from(former.values(), (member) => (
          <MemberRow key={member.name} member={member} former />
        ))}
        {canAdd && (
          <li>
            <button className={styles.quietRow} onClick={() => void runAction('team.add')}>
              <Plus size={15} aria-hidden />
              Add teammate
            </button>
          </li>
        )}
      </ul>
    </section>
  );
}
