import { create } from 'zustand';
import { can } from '../../shared/capabilities';
import type { OutputOf } from '../../shared/contract';
import { allNeeds, LOCAL } from '../../shared/hosts/host-teams';
import type { Settings } from '../../shared/project/settings';
import type { Need, TeamSummary } from '../../shared/views';
import { toastError } from '../ui/overlays/toast';
import { callApi, callOn, onEvent } from './bridge';
import { useHost, useHosts } from './hosts';
import { share } from './share';

interface Machine {
  info?: OutputOf<'app.info'>;
  settings?: Settings;
}

interface AppState {
  /** The first screen has been chosen. */
  loaded: boolean;
  /** Why the teams cannot be read. */
  problem?: string;
  teams: TeamSummary[];
  needs: Need[];
  /** This computer has one. */
  hasKey: boolean;
  /** By host. They arrive after the first screen. */
  machines: ReadonlyMap<string, Machine>;
}

export const useApp = create<AppState>(() => ({
  loaded: false,
  teams: [],
  needs: [],
  hasKey: false,
  machines: new Map(),
}));

type Overview = Pick<AppState, 'teams' | 'needs'>;

let local: Overview = { teams: [], needs: [] };

/** Kumiki's own teams come first, and the newest of them, whichever host they are on. */
function showTogether(): void {
  const { hosts } = useHosts.getState();
  const isForeign = (team: TeamSummary): number => Number(!can(team).control);
  const teams = [...local.teams, ...hosts.flatMap((host) => host.teams)].sort(
    (a, b) => isForeign(a) - isForeign(b) || b.createdAt - a.createdAt,
  );
  useApp.setState({ teams, needs: allNeeds(local.needs, hosts) });
}

/** Reads the teams and the needs, and keeps them up to date. It waits for no host. */
export async function watchTeams(): Promise<void> {
  const heard: Partial<Overview> = {};
  const hear = (change: Partial<Overview>): void => {
    local = { ...local, ...Object.assign(heard, change) };
    showTogether();
  };
  onEvent('teams', ({ teams }) => hear({ teams }));
  onEvent('needs', ({ needs }) => hear({ needs }));
  onEvent('hosts', ({ hosts }) => {
    useHosts.setState((state) => ({ hosts: share(state.hosts, hosts) }));
    showTogether();
  });
  const [first, hasKey] = await Promise.all([
    callOn(LOCAL, 'teams.watch', {}),
    callApi('desktop.hasKey', {}),
    callApi('desktop.watchHosts', {}).catch(toastError),
  ]);
  // An event that overtook the answer may be newer than it.
  hear({ ...first, ...heard });
  useApp.setState({ hasKey });
}

/** What is known of the host that the component is about. */
export function useMachine(): Machine {
  const host = useHost();
  return useApp(({ machines }) => machines.get(host)) ?? {};
}

export const hasKeyOn = (host: string, { hasKey, machines }: AppState): boolean =>
  host === LOCAL ? hasKey : machines.get(host)?.info?.key !== 'none';

function learn(host: string, news: Machine): void {
  useApp.setState(({ machines }) => ({
    machines: new Map(machines).set(host, { ...machines.get(host), ...news }),
  }));
}

export async function refreshInfo(host: string): Promise<OutputOf<'app.info'>> {
  const info = await callOn(host, 'app.info', {});
  learn(host, { info });
  if (host === LOCAL) useApp.setState({ hasKey: info.key !== 'none' });
  return info;
}

export async function refreshSettings(host: string): Promise<Settings> {
  const settings = await callOn(host, 'settings.read', {});
  learn(host, { settings });
  return settings;
}
