import { KumikiError } from '../../../../shared/errors';
import { graphOf, isReady } from '../../../../shared/graph';
import { userAwaitsRun } from '../../../../shared/resume';
import { isTakenOff } from '../../../../shared/task';
import type { TeamStore } from '../../../store/team-store';
import type { Runner } from '../runner';

/** Whether the user has given a team that is not running something to go on with. */
async function hasWork(store: TeamStore, cause?: 'message'): Promise<boolean> {
  const { draft, members, outcome } = await store.config.read();
  // A run costs money, so nothing undoes the user's Stop in passing. It is kept for the next run.
  if (outcome?.status === 'stopped' && cause !== 'message') return false;
  const inboxes = await Promise.all(members.map(({ name }) => store.mail.peek(name)));
  const requests = await store.requests.list();
  if (userAwaitsRun({ draft, queuedMail: inboxes.flat(), requests })) return true;

  // Editing the graph does not start a team that has never run, or has failed.
  if (draft || !outcome || !['finished', 'stalled'].includes(outcome.status)) return false;
  if (members.some(({ joinedAt, prompt }) => prompt && joinedAt > outcome.endedAt)) return true;
  const tasks = await store.tasks.list();
  const graph = graphOf(tasks);
  return members.length > 0 && tasks.some((task) => isReady(task, graph) && !isTakenOff(task));
}

/** What the user added is stored by now, so a run that cannot start is news, not their error. */
export async function wake(runner: Runner, store: TeamStore, cause?: 'message'): Promise<void> {
  const last = runner.get(store.name);
  if (last?.ending) await last.done;
  if ((await store.lease.holder()) || !(await hasWork(store, cause))) return;
  try {
    await runner.start(store);
  } catch (error) {
    if (!(error instanceof KumikiError)) throw error;
    if (error.code === 'busy') return;
    await store.config.update((config) => ({
      ...config,
      outcome: {
        summary: '',
        unlanded: [],
        ...config.outcome,
        status: 'failed',
        reason: error.message,
        endedAt: Date.now(),
        seen: false,
      },
    }));
  }
}
