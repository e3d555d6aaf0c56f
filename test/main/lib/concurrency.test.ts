import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { mapLimited } from '../../../src/main/lib/concurrency';

test('a limited map keeps its order, and runs only so many at once', async () => {
  let [running, most] = [0, 0];
  const doubled = async (turns: number): Promise<number> => {
    most = Math.max(most, ++running);
    for (let turn = 0; turn < turns; turn++) await nextTurn();
    running--;
    return turns * 2;
  };
  expect(await mapLimited([5, 1, 3, 2, 4], doubled, 2)).toEqual([10, 2, 6, 4, 8]);
  expect(most).toBe(2);
});

test('after a failure it starts no more, and waits for those that are running', async () => {
  const ended: string[] = [];
  const job = async (name: string): Promise<void> => {
    if (name === 'bad') throw new Error('It failed.');
    await nextTurn();
    ended.push(name);
  };
  await expect(mapLimited(['slow', 'bad', 'later'], job, 2)).rejects.toThrow('It failed.');
  expect(ended).toEqual(['slow']);
});
