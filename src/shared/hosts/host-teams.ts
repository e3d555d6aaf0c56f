/** How the window tells the teams of several hosts apart. */
import type { Host, HostState } from './hosts';
import { byUrgency, type Need, type TeamSummary } from '../views';

/** In place of a host's name: the computer that the window is on. */
export const LOCAL = '';

/** A host as the window knows it. While it is offline, it has the teams that it had last. */
export interface HostView extends Host {
  state: HostState;
  /** Names the connection. A new one, as after an install, has none of the last one's watches. */
  session: string;
  teams: TeamSummary[];
  needs: Need[];
}

/** A team's id in the window, such as `box/shop`. No id that a runtime gives has a slash. */
export const teamOn = (host: string, id: string): string => (host === LOCAL ? id : `${host}/${id}`);

export const hostOf = (team: string | undefined): string =>
  /^(\w[\w.@-]*)\//.exec(team ?? '')?.[1] ?? LOCAL;

/** The one list of what needs the user, here and on every host. */
export function allNeeds(local: Need[], hosts: HostView[]): Need[] {
  return [...local, ...hosts.flatMap(({ needs }) => needs)].sort(byUrgency);
}

/** A team's name, with its host if it has one. */
export function nameWithHost(team: string, name: string): string {
  return hostOf(team) === LOCAL ? name : `${name} on ${hostOf(team)}`;
}
