import { hostOf, LOCAL } from '../../shared/hosts/host-teams';
import { watchTeams } from './app';
import { lastTeam, openTeam } from './team';

const last = lastTeam();

const opened = last === null ? undefined : openTeam(last);

/** The teams, and the one that was open last, unless that would mean waiting for a host. */
export const firstRead = Promise.all([watchTeams(), hostOf(last ?? undefined) === LOCAL && opened]);
