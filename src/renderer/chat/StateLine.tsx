import { RotateCw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { USER } from '../../shared/names';
import { isReviewer } from '../../shared/names';
import type { MemberView } from '../../shared/views';
import { kindOf } from '../requests/kinds';
import { useTeamView } from '../state/team';
import { Button } from '../ui/controls/Button';
import { formatDuration } from '../ui/format';
import { Countdown, stateWord } from '../ui/member-state';
import { attempt } from '../ui/overlays/toast';
import { useNow } from '../ui/hooks/useNow';
import styles from './ChatHeader.module.css';
import type { Steering } from './useSteering';

function Elapsed({ since }: { since: number }): ReactNode {
  return formatDuration(useNow(1000) - since);
}

function detailOf(member: MemberView, hasLeft: boolean, steering: Steering): string | undefined {
  if (isReviewer(member.name)) return member.detail;
  if (member.state === 'idle') return member.detail ?? 'Ready for a task or a message';
  if (member.state !== 'stopped') return member.detail;
  if (hasLeft) return 'Left the team';
  return steering.canConfigure ? 'A message starts it again' : undefined;
}

export function StateLine(props: { member: MemberView; steering: Steering }): ReactNode {
  const { member, steering } = props;
  const { state, retryAt, since } = member;
  const { requests, members } = useTeamView();
  const needsYou = requests.find(
    ({ id, target, status }) => id === member.requestId && target === USER && status === 'pending',
  );
  const hasLeft = !members.some(({ name }) => name === member.name);
  const detail = needsYou ? kindOf(needsYou).noun : detailOf(member, hasLeft, steering);

  return (
    <div className={styles.state} data-state={needsYou ? 'needs-you' : state}>
      <p title={detail}>
        <strong>
          <span role="status">{needsYou ? 'Needs you' : stateWord(state)}</span>{' '}
          {state === 'retrying' && retryAt !== undefined && <Countdown to={retryAt} />}
          {state === 'working' && since !== undefined && <Elapsed since={since} />}
        </strong>{' '}
        {detail?.toLowerCase() !== state && detail}
      </p>
      {steering.canRetry && (
        <Button size="small" icon={RotateCw} onClick={() => attempt(steering.retry())}>
          {member.interrupted ? 'Continue' : 'Retry'}
        </Button>
      )}
      {steering.canInterrupt && (
        <Button size="small" icon={Square} onClick={() => attempt(steering.interrupt())}>
          Interrupt
        </Button>
      )}
    </div>
  );
}
