import { expect, test } from 'vitest';
import { hold } from '../../../support/model';
import { makeWorld } from '../../../support/team';

/** A run whose lead never gets its reply. */
async function startRun() {
  const held = hold();
  const world = await makeWorld({ 'team-lead': held.before('Too late.') });
  const started = world.start();
  await held.reached;
  return { ...world, started };
}

test('closing ends a run that is still starting', async () => {
  const { api, call, store, started } = await startRun();
  await Promise.all([call('team.stop'), started]);
  let onLeased;
  const leased = new Promise((resolve) => (onLeased = resolve));
  const stop = await store.lease.watch(async () => (await store.lease.holder()) && onLeased());
  const resuming = call('team.resume').catch(() => undefined);
  await leased;
  await stop();

  await api.close();
  await resuming;
  expect(await store.lease.holder()).toBeUndefined();
  expect((await store.config.read()).outcome?.reason).toBe('Kumiki was closed.');
});
