import { expect, test } from 'vitest';
import { sendOrder } from '../../../../src/main/team/run/orders';
import { hold } from '../../../support/model';
import { makeWorld, TEAM } from '../../../support/team';

/** A team whose lead, once it runs, never gets its reply. */
async function makeTeam() {
  const held = hold();
  const world = await makeWorld({ 'team-lead': held.before('Too late.') });
  await world.api.call('team.create', { name: TEAM, repo: world.repo.path, goal: 'Wait.' });
  return { ...world, held };
}

test('a stop that comes as an order is answered only when the run has ended', async () => {
  const { call, store, held } = await makeTeam();
  await call('team.resume');
  await held.reached;

  expect(await sendOrder(store, process.pid, { type: 'stop-run' })).toBe(true);
  const [holder, config] = await Promise.all([store.lease.holder(), store.config.read()]);
  expect(holder).toBeUndefined();
  expect(config.outcome?.status).toBe('stopped');
});

test('closing ends a run that is still starting', async () => {
  const { api, call, store } = await makeTeam();
  const leased = Promise.withResolvers();
  const stop = await store.lease.watch(async () => {
    if (await store.lease.holder()) leased.resolve();
  });
  const resuming = call('team.resume').catch(() => undefined);
  await leased.promise;
  await stop();

  await api.close();
  await resuming;
  expect(await store.lease.holder()).toBeUndefined();
  expect((await store.config.read()).outcome?.status).toBe('stopped');
});
