import { CloudOff, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { hostOf, type HostView } from '../../shared/hosts/host-teams';
import { useHosts } from '../state/hosts';
import { useTeam } from '../state/team';
import { Notice } from '../ui/Notice';
import { HostRemedy } from './HostRemedy';
import { stateWord } from './words';

function HostBanner({ host }: { host: HostView }): ReactNode {
  const { name, state } = host;
  if (state.status === 'offline') {
    return (
      <Notice banner icon={CloudOff} actions={<HostRemedy host={host} />}>
        <strong>
          {name} is {stateWord(state).toLowerCase()}.
        </strong>{' '}
        {state.retrying && state.cause !== 'stopped' && 'Kumiki keeps trying, and then catches up.'}
        <p className="small">{state.message}</p>
      </Notice>
    );
  }
  const text = state.status === 'connecting' ? `Connecting to ${name}…` : state.warning;
  return (
    text !== undefined && (
      <Notice banner icon={Server}>
        {text}
      </Notice>
    )
  );
}

/** Says when what is shown may be old: of the open team's host, or with `all` of every host. */
export function HostBanners({ all }: { all: boolean }): ReactNode {
  const open = useTeam(({ id }) => hostOf(id));
  return useHosts(({ hosts }) => hosts)
    .filter(({ name, state }) => (all ? state.status === 'offline' : name === open))
    .map((host) => <HostBanner key={host.name} host={host} />);
}
