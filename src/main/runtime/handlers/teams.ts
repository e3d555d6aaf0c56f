import type { Handlers } from '../../../shared/contract';
import type { teamContract } from '../../../shared/contract/teams';
import { teamSocket } from '../../store/sockets';
import { startFeed } from '../../views/feed';
import { sharedOverview } from '../../views/overview';
import type { UserEnvironment } from '../../repo/user-environment';
import type { Directory } from '../../views/directory';
import type { Caller } from '../caller';

const keyOf = (...parts: string[]): string => JSON.stringify(parts);

export function teamHandlers(
  user: UserEnvironment,
  teams: Directory,
): Handlers<typeof teamContract, Caller> {
  const watchAll = sharedOverview(user.home, teams);
  return {
    'team.list': () => teams.list(),
    'team.summary': async ({ team }) => (await teams.open(team)).summary(),
    'team.show': async ({ team }) => (await teams.open(team)).view(),
    'team.damaged': async ({ team }) => (await teams.open(team)).damaged(),
    'activity.read': async ({ team }) => (await teams.open(team)).activity(),
    'log.read': async ({ team, member, ...range }) =>
      (await teams.open(team)).readLog(member, range),

    'teams.watch': (_, { watches, emit }) => watches.start(keyOf(), () => watchAll(emit)),
    'team.watch': ({ team }, { watches, emit }) =>
      watches.start(keyOf(team), async () => startFeed(await teams.open(team), team, emit)),
    'team.unwatch': ({ team }, { watches }) => watches.end(keyOf(team)),
    'log.watch': ({ team, member }, { watches, emit }) =>
      watches.start(keyOf(team, member), async () => {
        const opened = await teams.open(team);
        const { page, stop } = await opened.watchLog(member, (entries) =>
          emit({ type: 'log', team, member, entries }),
        );
        return { first: page, stop };
      }),
    'log.unwatch': ({ team, member }, { watches }) => watches.end(keyOf(team, member)),
    'stream.watch': ({ team, member }, { watches, emit }) =>
      watches.start(keyOf(team, member, 'stream'), async () => {
        const { watchStream } = await import('../../team/run/socket');
        const socket = teamSocket(user.home.root, (await user.home.findTeam(team)) ?? team);
        const stop = await watchStream({ socket }, member, (delta) =>
          emit({ type: 'delta', team, member, delta }),
        );
        return { first: undefined, stop };
      }),
    'stream.unwatch': ({ team, member }, { watches }) => watches.end(keyOf(team, member, 'stream')),

    'team.dismiss': async ({ team }) => {
      const store = await teams.control(team);
      await store.config.update((config) =>
        config.outcome ? { ...config, outcome: { ...config.outcome, seen: true } } : config,
      );
    },
    'team.forget': async ({ team }, { watches }) => {
      const claude = await teams.openClaudeTeam(team, 'delete it instead');
      await watches.end(keyOf(team));
      await teams.claudeCode.forget(claude);
    },
    'team.continue': async (input) =>
      (await import('../../views/continue')).continueTeam(user, teams, input),
  };
}
