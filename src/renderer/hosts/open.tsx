import type { TeamSummary } from '../../shared/views';
import { LOCAL } from '../../shared/hosts/host-teams';
import { deferred } from '../ui/deferred';
import { showDialog } from '../ui/overlays/dialogs';

const HostsDialog = deferred(async () => (await import('./HostsDialog')).HostsDialog);
const FetchDialog = deferred(async () => (await import('./FetchDialog')).FetchDialog);

export function showHosts(): void {
  showDialog((close) => <HostsDialog onClose={close} />, LOCAL);
}

/** For a team on a host. */
export function showFetch(team: TeamSummary & { base?: string }): void {
  showDialog((close) => <FetchDialog team={team} onClose={close} />, LOCAL);
}
