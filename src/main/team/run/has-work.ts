import { graphOf, isReady } from '../../../shared/graph';
import { LEAD, USER } from '../../../shared/names';
import { isTakenOff } from '../../../shared/task';
import { Registry } from '../requests/registry';
import type { TeamStore } from '../../store/team-store';

/** Whether the user has given a team that is not running something to go on with. */
export async function hasWork(store: TeamStore): Promise<boolean> {
  const { draft, members, outcome } = await store.config.read();
  for (const { name } of members) {
    if (draft && name !== LEAD) continue;
    if ((await store.mail.peek(name)).some(({ from }) => from === USER)) return true;
  }
  const requests = await Registry.of(store).list();
  const open = requests.filter(({ applied }) => !applied);
  if (open.some(({ status, sender }) => status !== 'pending' || sender === USER)) return true;

  // Editing the graph does not undo the user's Stop, nor start a team that has never run.
  if (draft || !outcome || !['finished', 'stalled'].includes(outcome.status)) return false;
  if (members.some(({ joinedAt, prompt }) => prompt && joinedAt > outcome.endedAt)) return true;
  const tasks = await store.tasks.list();
  const graph = graphOf(tasks);
  return members.length > 0 && tasks.some((task) => isReady(task, graph) && !isTakenOff(task));
}
