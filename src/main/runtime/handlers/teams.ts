import type { Handlers } from '../../../shared/contract';
import type { teamCommands } from '../../../shared/contract/teams';
import { KeyedMutex } from '../../lib/concurrency';
import type { Stop } from '../../store/watch';
import type { ApiContext } from '../context';
import { openOwnTeam } from '../open-team';
import { continueTeam } from '../continue';
import { directoryOf } from '../../views/directory';
import { startFeed } from '../../views/feed';
import { Overview } from '../../views/overview';

/** Watches by key. Asking again replaces one, so a window that reloads leaves none behind. */
class Subscriptions {
  readonly #stops = new Map<string, Stop>();
  readonly #keys = new Set<string>();
  readonly #turns = new KeyedMutex();

  start<T>(key: string, start: () => Promise<{ first: T; stop: Stop }>): Promise<T> {
    this.#keys.add(key);
    return this.#turns.take(async () => {
      await this.#drop(key);
      const { first, stop } = await start();
      this.#stops.set(key, stop);
      return first;
    }, key);
  }

  end(key: string): Promise<void> {
    return this.#turns.take(() => this.#drop(key), key);
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#keys].map((key) => this.end(key)));
  }

  async #drop(key: string): Promise<void> {
    const stop = this.#stops.get(key);
    this.#stops.delete(key);
    await stop?.();
  }
}

const keyOf = (...parts: string[]): string => JSON.stringify(parts);

export function teamHandlers(context: ApiContext): Handlers<typeof teamCommands> {
  const teams = directoryOf(context);
  const watches = new Subscriptions();
  context.onDispose(async () => {
    await watches.endAll();
    await teams.claudeCode.close();
  });

  return {
    'team.list': () => teams.list(),
    'team.summary': async ({ team }) => (await teams.open(team)).summary(),
    'team.show': async ({ team }) => (await teams.open(team)).view(),
    'team.damaged': async ({ team }) => (await teams.open(team)).damaged(),
    'activity.read': async ({ team }) => (await teams.open(team)).activity(),
    'log.read': async ({ team, member, ...range }) =>
      (await teams.open(team)).readLog(member, range),

    'teams.watch': () =>
      watches.start(keyOf(), async () => {
        const overview = new Overview(context, teams);
        const stop = (): Promise<void> => overview.stop();
        try {
          return { first: await overview.start(), stop };
        } catch (error) {
          await stop();
          throw error;
        }
      }),
    'team.watch': ({ team }) =>
      watches.start(keyOf(team), async () => startFeed(await teams.open(team), team, context.emit)),
    'team.unwatch': ({ team }) => watches.end(keyOf(team)),
    'log.watch': ({ team, member }) =>
      watches.start(keyOf(team, member), async () => {
        const opened = await teams.open(team);
        const { page, stop } = await opened.watchLog(member, (entries) =>
          context.emit({ type: 'log', team, member, entries }),
        );
        return { first: page, stop };
      }),
    'log.unwatch': ({ team, member }) => watches.end(keyOf(team, member)),

    'team.dismiss': async ({ team }) => {
      const store = await openOwnTeam(context, team);
      await store.config.update((config) =>
        config.outcome ? { ...config, outcome: { ...config.outcome, seen: true } } : config,
      );
    },
    'team.forget': async ({ team }) => {
      const claude = await teams.openClaudeTeam(team, 'delete it instead');
      await watches.end(keyOf(team));
      await teams.claudeCode.forget(claude);
    },
    'team.continue': (input) => continueTeam(context, input),
  };
}
