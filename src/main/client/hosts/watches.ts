import type { LogEntry, LogPage } from '../../../shared/agent/log';
import type { ApiCommandName, ApiEvent, Call, OutputOf } from '../../../shared/contract';
import { KumikiError } from '../../../shared/errors';

/** A gap in a log is read back this far at most. */
const GAP = { pages: 20, entries: 1000 };

interface Watch {
  name: ApiCommandName;
  input: { team: string; member: string; repo: string };
  /** Until then, the call that asks for it is itself sent again. */
  answered: boolean;
  /** The ids of the tasks, or of the log's entries, that the client has got. */
  known: Set<string>;
}

/** The runtime has one watch of a repository for each connection, whichever repository it is. */
function keyOf(group: string, { team, member }: { team?: string; member?: string }): string {
  return JSON.stringify([group, team, member]);
}

/** A client's watches on a host. After a new link it starts them again, and says what they missed. */
export class HostWatches {
  readonly #watches = new Map<string, Watch>();

  /** Takes note of a call that starts or ends a watch. Its answer goes to the function returned. */
  noteCall(name: ApiCommandName, input: unknown): ((answer: unknown) => void) | undefined {
    const [group = '', verb] = name.split('.');
    if (verb !== 'watch' && verb !== 'unwatch') return undefined;
    const watch: Watch = {
      name,
      input: input as Watch['input'],
      answered: false,
      known: new Set(),
    };
    const key = keyOf(group, watch.input);
    this.#watches.delete(key);
    if (verb === 'unwatch') return undefined;
    this.#watches.set(key, watch);
    return (answer) => {
      const { tasks, entries } = (answer ?? {}) as Partial<OutputOf<'team.watch'> & LogPage>;
      for (const { id } of tasks ?? entries ?? []) watch.known.add(id);
      watch.answered = true;
    };
  }

  /** Takes note of an event. Gives it without the log entries that the client has got already. */
  noteEvent(event: ApiEvent): ApiEvent | undefined {
    if (event.type === 'tasks') {
      const known = this.#watches.get(keyOf('team', event))?.known;
      for (const { id } of event.changed) known?.add(id);
      for (const id of event.removed) known?.delete(id);
    }
    if (event.type !== 'log') return event;
    const known = this.#watches.get(keyOf('log', event))?.known;
    const entries = event.entries.filter(({ id }) => !known?.has(id));
    for (const { id } of entries) known?.add(id);
    return entries.length > 0 ? { ...event, entries } : undefined;
  }

  /** Gives the events that bring the client up to date. */
  async restart(call: Call): Promise<ApiEvent[]> {
    const due = [...this.#watches].filter(([, { answered }]) => answered);
    const missed = await Promise.all(
      due.map(([, watch]) =>
        missedBy(watch, call).catch((error: unknown) => {
          // What it watched is gone, which the list of teams will show.
          if (error instanceof KumikiError) return [];
          throw error;
        }),
      ),
    );
    return due.flatMap(
      ([key, watch], at) => (this.#watches.get(key) === watch && missed[at]) || [],
    );
  }
}

async function missedBy({ name, input, known }: Watch, call: Call): Promise<ApiEvent[]> {
  const { team, member, repo } = input;
  switch (name) {
    case 'teams.watch': {
      const { teams, needs } = await call(name, {});
      return [
        { type: 'teams', teams },
        { type: 'needs', needs },
      ];
    }
    case 'team.watch': {
      const { view, tasks } = await call(name, input);
      const present = new Set(tasks.map(({ id }) => id));
      return [
        { type: 'team', team, view },
        {
          type: 'tasks',
          team,
          changed: tasks,
          removed: [...known].filter((id) => !present.has(id)),
        },
        // Whoever shows activity also reads it back, and so expects to get some of it twice.
        { type: 'activity', team, ...(await call('activity.read', { team })) },
      ];
    }
    case 'log.watch': {
      let page = await call(name, input);
      let entries = page.entries;
      const isKnown = ({ id }: LogEntry): boolean => known.has(id);
      for (let read = 0; page.before && !entries.some(isKnown) && read < GAP.pages; read++) {
        page = await call('log.read', { team, member, before: page.before, limit: GAP.entries });
        entries = [...page.entries, ...entries];
      }
      return [
        { type: 'log', team, member, entries: entries.slice(entries.findIndex(isKnown) + 1) },
      ];
    }
    case 'worktree.watch':
      await call(name, input);
      return [{ type: 'repo', repo, trash: true }];
    default:
      await call(name, input as never);
      return [];
  }
}
