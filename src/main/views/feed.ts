import type { ApiEvent, OutputOf } from '../../shared/contract';
import { graphOf } from '../../shared/graph';
import { Pacer } from '../store/pacer';
import type { Stop } from '../store/watch';
import type { Team } from './team';

/** Tasks and activity go out as differences, and are cheap. A view goes out whole. */
const PAUSE_MS = { changes: 30, view: 100, slowView: 1000 };

interface Feed {
  first: OutputOf<'team.watch'>;
  stop: Stop;
}

/** Turns a team's changes into `tasks`, `activity` and `team` events, at a pace a window can take. */
export async function startFeed(
  team: Team,
  id: string,
  emit: (event: ApiEvent) => void,
): Promise<Feed> {
  const readActivity = await team.followActivity();
  let tasks = graphOf([]);
  let viewText = '';

  const changes = new Pacer(PAUSE_MS.changes, async () => {
    const before = tasks;
    const now = await team.tasks();
    tasks = graphOf(now);
    const changed = now.filter((task) => before.get(task.id) !== task);
    const removed = [...before.keys()].filter((taskId) => !tasks.has(taskId));
    if (changed.length + removed.length > 0) emit({ type: 'tasks', team: id, changed, removed });
    const { events, mail } = await readActivity();
    if (events.length + mail.length > 0) emit({ type: 'activity', team: id, events, mail });
  });
  const sendView = async (): Promise<void> => {
    const view = await team.view({ promptly: true });
    const text = JSON.stringify(view);
    if (text !== viewText) emit({ type: 'team', team: id, view });
    viewText = text;
  };
  const views = new Pacer(PAUSE_MS.view, sendView, PAUSE_MS.slowView);

  const unwatch = await team.watch(() => {
    changes.request();
    views.request();
  });
  const stop = async (): Promise<void> => {
    await Promise.all([changes.stop(), views.stop(), unwatch()]);
  };
  try {
    const first = { view: await team.view({ promptly: true }), tasks: await team.tasks() };
    tasks = graphOf(first.tasks);
    viewText = JSON.stringify(first.view);
    changes.start();
    views.start();
    return { first, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
