import { describe, expect, it } from 'vitest';
import { call, createTask, hold, send, spawn, steps } from '../../../support/model';
import { makeWorld } from '../../../support/team';
import { lead, worker } from '../../../support/team-scripts';

const PRICE = { input: 1000, output: 1000, cacheRead: 1000, cacheWrite: 1000 };

const setPrice = async ({ home }) =>
  home.writeSettings({ ...(await home.readSettings()), prices: { dear: PRICE } });

async function priced(scripts) {
  const world = await makeWorld(scripts);
  await setPrice(world);
  return world;
}

describe('the budget', () => {
  it('pauses before the next call, asks once, and goes on with a new one', async () => {
    const world = await priced({
      'team-lead': lead(createTask('a'), spawn('alice'), spawn('bob'), send('*', 'Look around.')),
      '*': worker,
    });
    await world.start({ model: 'dear', budget: 0.01 });
    await world.asked('budget');
    for (const name of ['team-lead', 'alice', 'bob']) {
      await expect.poll(() => world.state(name)).toMatchObject({ state: 'waiting' });
    }
    expect(world.server.requests).toHaveLength(1);

    await world.answer('budget', { approve: true, budget: 1000 });
    expect((await world.finish()).status).toBe('finished');
    const { usage, taskUsage, members, requests } = await world.call('team.show');
    expect(requests).toHaveLength(1);
    expect(usage.cost).toBeCloseTo(members.reduce((sum, member) => sum + member.usage.cost, 0));
    expect(taskUsage['1'].cost).toBeGreaterThan(0);
  });

  it('ends the run when the user grants no more', async () => {
    const world = await priced({ 'team-lead': steps(call('TeamList'), 'Over.') });
    await world.start({ model: 'dear', budget: 0.01 });
    await world.answer('budget', { approve: false });
    expect(await world.finish()).toMatchObject({
      status: 'stopped',
      reason: 'The budget is spent.',
    });
  });

  it('also holds back another attempt at a reply that broke off', async () => {
    const world = await priced({ 'team-lead': 'Over.' });
    world.server.failNext('dropped', 'dropped');
    await world.start({ model: 'dear', budget: 0.01 });
    await world.answer('budget', { approve: false });
    await world.finish();
    expect(world.server.requests).toHaveLength(1);
  });

  it('is kept when it, and the price that it needs, are set in mid-run', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': steps(call('TeamList'), held.before(call('TeamList')), 'Over.'),
    });
    await world.start({ model: 'dear' });
    await held.reached;
    await setPrice(world);
    await world.call('team.configure', { options: { budget: 0.01 } });
    held.release();

    const { payload } = await world.asked('budget');
    expect(payload.spent).toBeCloseTo((await world.call('team.show')).usage.cost);
    expect(world.server.requests).toHaveLength(2);
  });
});

describe('an account that the API refuses', () => {
  it('leaves nothing behind if it is refused from the start', async () => {
    const world = await makeWorld({}, { server: { fault: () => 'bad_key' } });
    await expect(world.start()).rejects.toThrow(/key/);
    expect(await world.call('team.list')).toEqual([]);
    expect(world.repo.git('for-each-ref', 'refs/heads/kumiki')).toBe('');
  });

  it('pauses the team with one message, and goes on once that is fixed', async () => {
    let broke = true;
    const fault = ({ member }) => (broke && member !== 'team-lead' ? 'no_credit' : undefined);
    const world = await makeWorld(
      { 'team-lead': lead(createTask('a'), spawn('alice'), spawn('bob')), '*': worker },
      { server: { fault } },
    );
    await world.start();
    await world.asked('account');
    broke = false;
    expect((await world.finish()).status).toBe('finished');
    expect(await world.call('request.list', { all: true })).toMatchObject([{ type: 'account' }]);
  });
});

describe('a teammate that fails', () => {
  it('wakes the lead with the reason, and is retried by the next run', async () => {
    let failing = true;
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: (turn) =>
        failing && turn.task
          ? ['No.', { type: 'stop', reason: 'refusal' }]
          : failing
            ? 'Ready.'
            : steps(),
    });
    expect((await world.run()).reason).toMatch(/alice failed \(The model refused/);
    expect(JSON.stringify(await world.log('team-lead'))).toContain('alice has failed');
    expect(await world.state('alice')).toMatchObject({ state: 'failed' });

    failing = false;
    expect((await world.resume()).reason).toContain('alice stopped without completing it');
  });
});
