import { expect, test, vi } from 'vitest';
import { startBuiltinEngine } from '../../../../src/main/engines/builtin/builtin-engine';
import { fakeEngine } from '../../../support/fake-engine';
import { makeWorld } from '../../../support/team';

vi.mock('../../../../src/main/engines/builtin/builtin-engine');

test('a stop is stored before the members have ended, so a kill then leaves it stopped', async () => {
  let release;
  const slowToEnd = new Promise((resolve) => (release = resolve));
  vi.mocked(startBuiltinEngine).mockResolvedValue(fakeEngine(() => slowToEnd));
  const world = await makeWorld({});
  const outcome = async () => (await world.store.config.read()).outcome;
  await world.start();
  const stopping = world.call('team.stop');
  await expect.poll(outcome).toMatchObject({ status: 'stopped' });
  expect(await world.store.lease.holder()).toBeDefined();
  release();
  await stopping;
  expect((await outcome()).seen).toBeUndefined();
});
