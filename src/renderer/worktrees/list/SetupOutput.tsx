import type { ReactNode } from 'react';
import { SETUP_CALL } from '../../../shared/agent/log';
import { useActivity } from '../../activity/useActivity';
import { useLive } from '../../chat/log/useLive';
import { useMember, useTeamId } from '../../state/team';
import { Code } from '../../ui/code/Code';
import { formatClock } from '../../ui/format';
import { Working } from '../Working';

/** What the last command that Kumiki ran for a member, such as its setup, printed. */
export function SetupOutput({ member }: { member: string }): ReactNode {
  const team = useTeamId();
  const isSettingUp = useMember(member)?.settingUp;
  const live = useLive(team, member, ({ outputs }) => outputs[SETUP_CALL]);
  const notice = useActivity(team)
    .activity?.events.filter((event) => event.type === 'notice')
    .findLast((event) => event.member === member && event.output !== undefined);
  if (isSettingUp) {
    return (
      <>
        <Working>Setting up…</Working>
        {live && <Code text={live} output />}
      </>
    );
  }
  if (!notice) return null;
  return (
    <>
      <p>
        {notice.text} <span className="muted">at {formatClock(notice.at)}</span>
      </p>
      {notice.output && <Code text={notice.output} output />}
    </>
  );
}
