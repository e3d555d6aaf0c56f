import { Tooltip } from 'radix-ui';
import { type ReactNode, useEffect } from 'react';
import { hostOf } from '../../shared/hosts/host-teams';
import { HostContext } from '../state/hosts';
import { useTeam, TeamIdContext, TeamViewContext } from '../state/team';
import { Boundary } from '../ui/Boundary';
import { Dialogs } from '../ui/overlays/dialogs';
import { Toasts } from '../ui/overlays/Toasts';
import { AppActions } from './actions/app-actions';
import { Frame } from './Frame';

/** Takes its content as children, so that a change of the team renders only what reads it. */
function OpenTeam({ children }: { children: ReactNode }): ReactNode {
  const view = useTeam((state) => state.view);
  const name = view?.name;
  useEffect(() => {
    document.title = name === undefined ? 'Kumiki' : `${name} – Kumiki`;
  }, [name]);

  return (
    <TeamIdContext value={view?.id}>
      <TeamViewContext value={view}>
        <HostContext value={hostOf(view?.id)}>{children}</HostContext>
      </TeamViewContext>
    </TeamIdContext>
  );
}

export function App(): ReactNode {
  return (
    <Tooltip.Provider delayDuration={500} disableHoverableContent>
      <AppActions />
      <OpenTeam>
        <Boundary>
          <Frame />
          <Dialogs />
        </Boundary>
      </OpenTeam>
      <Toasts />
    </Tooltip.Provider>
  );
}
