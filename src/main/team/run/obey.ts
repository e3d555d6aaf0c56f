import { randomUUID } from 'node:crypto';
import { failedWith, KumikiError } from '../../../shared/errors';
import { USER } from '../../../shared/names';
import { KeyedMutex } from '../../lib/concurrency';
import type { Order } from './orders';
import type { Run } from './run';
import { askToShutDown } from '../member/shutdown';

const landings = new KeyedMutex();

export async function obey(run: Run, order: Exclude<Order, { type: 'stop-run' }>): Promise<void> {
  switch (order.type) {
    case 'interrupt':
      return run.members.get(order.member)?.interrupt();
    case 'retry':
      return run.members.get(order.member)?.retry();
    case 'force-stop':
      return forceStop(run, order.member);
    case 'land':
      // Asked twice, the second finds the task completed.
      return landings.take(
        () => land(run, order.taskId, order.note),
        `${run.store.dir} ${order.taskId}`,
      );
  }
}

/** A shutdown request that the user answers in the teammate's place. */
async function forceStop(run: Run, name: string): Promise<void> {
  try {
    const { id } = await askToShutDown(run.store, { by: USER, name });
    const request = await run.requests.registry.answer({ id, by: USER, answer: { approve: true } });
    await run.requests.wait(request, run.signal);
  } catch (error) {
    // It may have agreed just now, or a process that died may have begun on this order.
    const hasLeft = (): boolean => !run.member(name);
    const isSettled = hasLeft() || run.requests.isLeaving(name);
    if (!isSettled || !failedWith(error, 'not_found', 'refused')) throw error;
    await run.until(hasLeft, run.signal);
  }
}

async function land(run: Run, taskId: string, note: string | undefined): Promise<void> {
  const task = await run.store.tasks.get(taskId);
  if (task.status === 'completed') return;
  const complete = (): Promise<string> =>
    run.landing.landings.complete({ taskId, by: USER, note, signal: run.signal });
  const live = [...run.members.values()].find(({ assignment }) => assignment.toldTaskId === taskId);
  if (live) return live.borrow(() => landFor(run, live.name, taskId, complete));
  // Between runs, its owner may be in the middle of a turn that the next run takes up.
  const owner = task.status === 'in_progress' && run.member(task.owner ?? '');
  await (owner ? landFor(run, owner.name, taskId, complete) : complete());
}

/** Its owner hears how it went: a conflict or a failed check is the owner's to fix. */
async function landFor(
  run: Run,
  owner: string,
  taskId: string,
  complete: () => Promise<string>,
): Promise<void> {
  try {
    await complete();
  } catch (error) {
    if (error instanceof KumikiError) {
      const text = `The user tried to land your task #${taskId}.\n\n${error.message}`;
      await run.tell(owner, randomUUID(), text);
    }
    throw error;
  }
  const text = `The user has landed your task #${taskId} as it stood, so do no more on it.`;
  await run.tell(owner, randomUUID(), text, { quiet: true, taskId });
}
