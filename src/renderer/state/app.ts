import { create } from 'zustand';
import type { OutputOf } from '../../shared/contract';
import type { Settings } from '../../shared/project/settings';
import type { Need, TeamSummary } from '../../shared/views';
import { callApi, onEvent } from './bridge';

interface AppState {
  /** The first screen has been chosen. */
  loaded: boolean;
  /** Why the teams cannot be read. */
  problem?: string;
  teams: TeamSummary[];
  needs: Need[];
  hasKey: boolean;
  /** These two arrive after the first screen. */
  info?: OutputOf<'app.info'>;
  settings?: Settings;
}

export const useApp = create<AppState>(() => ({
  loaded: false,
  teams: [],
  needs: [],
  hasKey: false,
}));

/** Reads the teams and the needs, and keeps them up to date. */
export async function watchTeams(): Promise<void> {
  const heard: Partial<AppState> = {};
  const hear = (change: Partial<AppState>): void => useApp.setState(Object.assign(heard, change));
  onEvent('teams', ({ teams }) => hear({ teams }));
  onEvent('needs', ({ needs }) => hear({ needs }));
  const [first, hasKey] = await Promise.all([
    callApi('teams.watch', {}),
    callApi('desktop.hasKey', {}),
  ]);
  // An event that overtook the answer may be newer than it.
  useApp.setState({ ...first, ...heard, hasKey });
}

export async function refreshInfo(): Promise<void> {
  const info = await callApi('app.info', {});
  useApp.setState({ info, hasKey: info.key !== 'none' });
}

export async function refreshSettings(): Promise<Settings> {
  const settings = await callApi('settings.read', {});
  useApp.setState({ settings });
  return settings;
}
