import { expect, it, vi } from 'vitest';
import { startBuiltinEngine } from '../../../../src/main/engines/builtin/builtin-engine';
import { fakeEngine } from '../../../support/fake-engine';
import { makeWorld } from '../../../support/team';

vi.mock('../../../../src/main/engines/builtin/builtin-engine');

it('holds an engine that has reported more than the budget, and stores what it spent', async () => {
  let requests = 0;
  const engine = fakeEngine(async ({ seat, signal }) => {
    for (;;) {
      requests++;
      const tokens = { input: 10, output: 10, cacheRead: 0, cacheWrite: 0 };
      seat.report({ type: 'usage', model: 'any', purpose: 'turn', tokens, cost: 2 });
      await seat.maySpend(signal);
    }
  });
  vi.mocked(startBuiltinEngine).mockResolvedValue(engine);
  const world = await makeWorld({});
  await world.start({ budget: 5 });

  await expect
    .poll(() => world.store.requests.list())
    .toMatchObject([{ type: 'budget', payload: { spent: 6, budget: 5 } }]);
  expect(requests).toBe(3);
  expect((await world.store.usage.readAll()).map(({ cost }) => cost)).toEqual([2, 2, 2]);
});
