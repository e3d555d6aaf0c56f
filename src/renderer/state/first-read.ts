import { watchTeams } from './app';
import { lastTeam, openTeam } from './team';

const last = lastTeam();

/** The teams, and the one that was open last, which is nearly always the one to show. */
export const firstRead = Promise.all([watchTeams(), last === null ? undefined : openTeam(last)]);
