import { BUILTIN, likeliestEngine } from '../../shared/agent/engines';
import { hostOf, LOCAL } from '../../shared/hosts/host-teams';
import type { OptionChanges } from '../../shared/team';
import type { TeamView } from '../../shared/views';
import { hasKeyOn, refreshInfo, refreshSettings, useApp } from '../state/app';
import { callOn } from '../state/bridge';
import { isOnline, useHosts } from '../state/hosts';
import { deferred } from '../ui/deferred';
import { hostInFront, showDialog } from '../ui/overlays/dialogs';
import { attempt } from '../ui/overlays/toast';

const NewTeam = deferred(async () => (await import('./NewTeam')).NewTeam);
const TeamSettings = deferred(async () => (await import('./TeamSettings')).TeamSettings);

/** Without a key, a new team starts on an agent that the user has. */
async function usualOptions(host: string): Promise<OptionChanges> {
  const [{ mode, engine, teammateEngine }, engines] = await Promise.all([
    refreshSettings(host),
    callOn(host, 'engine.list', {}),
    host !== LOCAL && refreshInfo(host),
  ]);
  const found = hasKeyOn(host, useApp.getState())
    ? undefined
    : (teammateEngine ?? likeliestEngine(engines)?.name);
  return { mode, engine: engine ?? found ?? BUILTIN, teammateEngine };
}

export function showNewTeam(wanted = hostInFront(), repo?: string): void {
  const host = isOnline(wanted, useHosts.getState()) ? wanted : LOCAL;
  attempt(
    usualOptions(host).then((defaults) =>
      showDialog(
        (close) => (
          <NewTeam repo={repo} defaults={defaults} defaultsOn={usualOptions} onClose={close} />
        ),
        host,
      ),
    ),
  );
}

export function showTeamSettings(team: TeamView): void {
  showDialog((close) => <TeamSettings team={team} onClose={close} />, hostOf(team.id));
}
