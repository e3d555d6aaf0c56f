/** A host knows its teams as `shop`, and the window as `box/shop`. So no host can speak for another's. */
import type { ApiEvent, Call, OutputOf } from '../../../shared/contract';
import { teamOn } from '../../../shared/hosts/host-teams';
import type { Connection } from '../../client/connection';

type Overview = OutputOf<'teams.watch'>;

function hasTeam(value: unknown): value is { team: string } {
  return typeof (value as { team?: unknown } | null | undefined)?.team === 'string';
}

export const teamOf = (input: unknown): string | undefined =>
  hasTeam(input) ? input.team : undefined;

/** The connection, with the window's ids in place of the host's. */
export function withWindowIds(host: string, connection: Connection): Connection {
  const withId = <Team extends { id: string }>(team: Team): Team => ({
    ...team,
    id: teamOn(host, team.id),
  });
  const withTeam = <Value>(value: Value): Value =>
    hasTeam(value) ? { ...value, team: teamOn(host, value.team) } : value;
  const needsOf = ({ needs }: Pick<Overview, 'needs'>): Overview['needs'] =>
    needs.map((need) => ({ ...withTeam(need), key: teamOn(host, need.key) }));

  function eventOf(event: ApiEvent): ApiEvent {
    if (event.type === 'teams') return { ...event, teams: event.teams.map(withId) };
    if (event.type === 'needs') return { ...event, needs: needsOf(event) };
    return withTeam(event.type === 'team' ? { ...event, view: withId(event.view) } : event);
  }

  function answerOf(name: string, answer: unknown): unknown {
    switch (name) {
      case 'teams.watch': {
        const overview = answer as Overview;
        return { teams: overview.teams.map(withId), needs: needsOf(overview) };
      }
      case 'team.list':
        return (answer as OutputOf<'team.list'>).map(withId);
      case 'team.show':
      case 'team.summary':
        return withId(answer as OutputOf<'team.summary'>);
      case 'team.watch': {
        const watched = answer as OutputOf<'team.watch'>;
        return { ...watched, view: withId(watched.view) };
      }
      default:
        // A merge gives its team's name, and no id.
        return name.startsWith('merge.') ? answer : withTeam(answer);
    }
  }

  return {
    call: (async (name, input) => {
      const own = hasTeam(input) ? { ...input, team: idOnHost(host, input.team) } : input;
      return answerOf(name, await connection.call(name, own));
    }) as Call,
    on: (listener) => connection.on((event) => listener(eventOf(event))),
    close: connection.close,
  };
}

export const idOnHost = (host: string, team: string): string => team.slice(teamOn(host, '').length);
