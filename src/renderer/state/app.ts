import { create } from 'zustand';
import type { OutputOf } from '../../shared/contract';
import { LOCAL } from '../../shared/host-teams';
import type { Settings } from '../../shared/project/settings';
import type { Need, TeamSummary } from '../../shared/views';
import { callApi, callOn, onEvent } from './bridge';
import { useHost } from './hosts';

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

/** Reads the teams and the needs, and keeps them up to date. */
export async function watchTeams(): Promise<void> {
  const heard: Partial<AppState> = {};
  const hear = (change: Partial<AppState>): void => useApp.setState(Object.assign(heard, change));
  onEvent('teams', ({ teams }) => hear({ teams }));
  onEvent('needs', ({ needs }) => hear({ needs }));
  const [first, hasKey] = await Promise.all([
    callOn(LOCAL, 'teams.watch', {}),
    callApi('desktop.hasKey', {}),
  ]);
  // An event that overtook the answer may be newer than it.
  useApp.setState({ ...first, ...heard, hasKey });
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
