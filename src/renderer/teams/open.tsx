import { hostOf } from '../../shared/host-teams';
import type { TeamView } from '../../shared/views';
import { refreshSettings } from '../state/app';
import { deferred } from '../ui/deferred';
import { hostInFront, showDialog } from '../ui/overlays/dialogs';
import { attempt } from '../ui/overlays/toast';

const NewTeam = deferred(async () => (await import('./NewTeam')).NewTeam);
const TeamSettings = deferred(async () => (await import('./TeamSettings')).TeamSettings);

export function showNewTeam(host = hostInFront(), repo?: string): void {
  attempt(
    refreshSettings(host).then(({ mode }) =>
      showDialog((close) => <NewTeam repo={repo} mode={mode} onClose={close} />, host),
    ),
  );
}

export function showTeamSettings(team: TeamView): void {
  showDialog((close) => <TeamSettings team={team} onClose={close} />, hostOf(team.id));
}
