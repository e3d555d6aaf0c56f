import { expect, test } from 'vitest';
import { overrunOf } from '../../../../src/main/team/budget/budget';
import { settingsSchema } from '../../../../src/shared/project/settings';
import { budgetIn } from '../../../../src/shared/agent/usage';
import { call, steps } from '../../../support/model';
import { makeWorld } from '../../../support/team';

const DEFAULTS = settingsSchema.parse({});

test.each([
  [{ options: {} }, 24.99, 999, undefined],
  [{ options: {} }, 25, 0, { spent: 25, budget: 25 }],
  [{ options: { budget: 50 } }, 25, 1000, { spent: 25, budget: 50, unpricedCalls: 1000 }],
  [{ options: {}, unpricedCallsApproved: 1000 }, 0, 1999, undefined],
  [{ options: { budget: 'none' } }, 1e6, 1e6, undefined],
  [{ options: {}, demo: true }, 0, 1e6, undefined],
])('%j, at $%d and %i calls of unknown cost, asks %j', (team, cost, unpricedCalls, overrun) => {
  expect(overrunOf(team, DEFAULTS, { cost, unpricedCalls })).toEqual(overrun);
});

test('a typed budget is an amount or none', () => {
  expect(['$2.50', ' None ', '５'].map(budgetIn)).toEqual([2.5, 'none', 5]);
  expect(['', '0', '-1', 'Infinity', '2,50'].flatMap((text) => budgetIn(text) ?? [])).toEqual([]);
});

test('calls with no price or no usage are asked about at each thousand, over all runs', async () => {
  const look = call('TeamList');
  const world = await makeWorld({ 'team-lead': steps('Over.', look, look, 'Over.', look, look) });
  const { warnings } = await world.start({ mode: 'acceptEdits', model: 'new' });
  expect(warnings).toContainEqual(expect.stringContaining('The price of new is unknown'));
  await world.finish();
  const [unpriced] = await world.store.usage.readAll();
  const uncounted = { ...unpriced, model: 'claude-opus-5-6', cost: 0, output: 0 };
  const add = (count, record) =>
    Promise.all(Array.from({ length: count }, () => world.store.usage.append(record)));

  await add(998, unpriced);
  await world.call('team.resume', { message: 'Go on.' });
  expect((await world.asked('budget')).payload.unpricedCalls).toBe(1000);
  expect(world.server.requests).toHaveLength(2);
  await world.answer('budget', { approve: true });
  await world.finish();

  await add(997, uncounted);
  await world.call('team.resume', { message: 'Go on.' });
  await world.answer('budget', { approve: false });
  expect((await world.finish()).reason).toBe(
    'The team has made 2,000 model calls of unknown cost.',
  );
  expect((await world.call('team.show')).budget).toBe(25);
});

test('a team that had an answer in an earlier run waits for the network, and says so', async () => {
  const world = await makeWorld({ 'team-lead': 'Over.' });
  await world.run({ mode: 'acceptEdits' });
  const settings = await world.home.readSettings();
  await world.home.writeSettings({ ...settings, baseUrl: 'http://127.0.0.1:9' });
  await world.call('team.resume', { message: 'Go on.' });
  const waits = async () =>
    (await world.store.events.readAll()).filter(({ state }) => state === 'retrying');
  // An address that has never answered is given up on at the fourth attempt.
  await expect.poll(async () => (await waits()).length).toBeGreaterThanOrEqual(4);
  expect((await waits())[0].detail).toContain('waiting for the network to reach 127.0.0.1:9');
  await world.home.writeSettings(settings);
  expect((await world.finish()).status).toBe('finished');
});
