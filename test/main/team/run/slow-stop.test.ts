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

test('a stop is stored at once while a run is starting, and no member takes a turn', async () => {
  let release;
  const engine = fakeEngine(() => 'Done.');
  const slowToStart = new Promise((resolve) => (release = resolve));
  const requireReady = vi.fn(() => slowToStart);
  vi.mocked(startBuiltinEngine).mockResolvedValue({ ...engine, requireReady });
  const world = await makeWorld({});
  const outcome = async () => (await world.store.config.read()).outcome;
  const starting = world.start();
  await expect.poll(() => requireReady).toHaveBeenCalled();
  expect(await world.api.call('runtime.running', {})).toEqual(['shop']);
  const stopping = world.call('team.stop');
  await expect.poll(outcome).toMatchObject({ status: 'stopped' });

  // A kill at any later instant finds what one of these writes left.
  const written = [];
  const unwatch = await world.store.config.watch(({ outcome }) => written.push(outcome?.status));
  release();
  await Promise.all([starting, stopping]);
  await unwatch();
  expect(new Set(written)).toEqual(new Set(['stopped']));
  expect(engine.turns).toEqual([]);
  expect((await outcome()).seen).toBeUndefined();

  expect((await world.resume()).status).toBe('finished');
  expect(engine.turns).toMatchObject([{ letters: [{ text: 'Build the shop.' }] }]);
});
