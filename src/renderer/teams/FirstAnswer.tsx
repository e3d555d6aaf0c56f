import { type ReactNode, useEffect } from 'react';
import { LEAD } from '../../shared/names';
import { Countdown } from '../ui/member-state';
import { useLoad } from '../ui/hooks/useLoad';

const EVERY_MS = 1000;

/** Why a new team's lead has no answer yet. The team is not open, so no events come for it. */
export function FirstAnswer({ team }: { team: string }): ReactNode {
  const { data: view, loading, reload } = useLoad('team.show', { team });
  useEffect(() => {
    if (loading) return;
    const timer = setTimeout(reload, EVERY_MS);
    return () => clearTimeout(timer);
  }, [loading, reload]);

  const lead = view?.members.find(({ name }) => name === LEAD);
  if (lead?.retryAt === undefined) return 'Waiting for the model…';
  return (
    <span title={lead.detail}>
      Retrying <Countdown to={lead.retryAt} />: {lead.detail}
    </span>
  );
}
