import { randomUUID } from 'node:crypto';
import type { Handlers } from '../../../shared/contract';
import type { takeBackContract } from '../../../shared/contract/take-back';
import { KumikiError } from '../../../shared/errors';
import { TakeBackJournal } from '../../team/landing/take-back/journal';
import { previewTakeBack } from '../../team/landing/take-back/preview';
import type { Directory } from '../../views/directory';
import type { Runs } from '../runs';

export function takeBackHandlers(teams: Directory, runs: Runs): Handlers<typeof takeBackContract> {
  return {
    'task.previewRevert': async ({ team, id, ...choice }) => {
      const store = await teams.control(team);
      const tasks = await (await teams.open(team)).tasks();
      return previewTakeBack(store, tasks, { taskId: id, ...choice });
    },

    'task.revert': async ({ team, id, reason, ...choice }) => {
      const store = await teams.control(team);
      const key = randomUUID();
      const order = { key, taskId: id, reason: reason?.trim() || undefined, ...choice };
      await (await runs.runner()).order(store, { type: 'take-back', ...order });
      const done = (await new TakeBackJournal(store).past()).find((one) => one.key === key);
      if (!done) throw new KumikiError('refused', `#${id} was taken back, and that was undone.`);
      await runs.wake(store);
      return done.reach;
    },

    'task.undoRevert': async ({ team, id }) => {
      const store = await teams.control(team);
      // Reading the tasks finishes one that a crash cut short.
      await (await teams.open(team)).tasks();
      const last = (await new TakeBackJournal(store).past()).findLast((one) => one.taskId === id);
      if (!last) {
        throw new KumikiError('not_found', `#${id} was not taken back: there is nothing to undo.`);
      }
      await (await runs.runner()).order(store, { type: 'undo-take-back', key: last.key });
      await runs.wake(store);
      return { restored: last.reach.affected.map((one) => one.id) };
    },
  };
}
