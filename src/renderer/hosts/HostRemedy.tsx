import type { ReactNode } from 'react';
import type { HostView } from '../../shared/hosts/host-teams';
import { needsInstall } from '../../shared/hosts/hosts';
import { callApi } from '../state/bridge';
import { Button } from '../ui/controls/Button';
import { deferred } from '../ui/deferred';
import { showDialog } from '../ui/overlays/dialogs';
import { attempt } from '../ui/overlays/toast';

const InstallDialog = deferred(async () => (await import('./InstallDialog')).InstallDialog);

function showInstall(host: string): void {
  showDialog((close) => <InstallDialog onClose={close} />, host);
}

/** What the user can do about a host that is offline. */
export function HostRemedy({ host: { name, state } }: { host: HostView }): ReactNode {
  if (state.status !== 'offline') return null;
  return (
    <>
      {needsInstall(state) && (
        <Button size="small" onClick={() => showInstall(name)}>
          Install…
        </Button>
      )}
      <Button
        size="small"
        onClick={() => attempt(callApi('desktop.reconnectHost', { host: name }))}
      >
        {state.cause === 'stopped' ? 'Start it' : 'Try now'}
      </Button>
    </>
  );
}
