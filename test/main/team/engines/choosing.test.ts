import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { modelOf } from '../../../../src/main/team/access';
import { addTeammate } from '../../../../src/main/team/member/spawn';
import { settingsSchema } from '../../../../src/shared/project/settings';
import { openConnection } from '../../../support/connection';
import { hold, spawn } from '../../../support/model';
import { install } from '../../../support/programs';
import { errors, makeWorld } from '../../../support/team';
import { lead, worker } from '../../../support/team-scripts';
import { draw, playOutside } from './support';

vi.mock('../../../../src/main/engines/claude-code/claude-code-engine');

function keyless({ env }) {
  const api = openConnection({ ...env, ANTHROPIC_API_KEY: undefined });
  onTestFinished(() => api.close());
  return api;
}

it.each([
  [{}, 'team-lead', undefined, 'usual'],
  [{}, 'alice', 'codex', undefined],
  [{ engine: 'claude-code' }, 'team-lead', 'claude-code', undefined],
  [{ engine: 'claude-code', model: 'opus' }, 'alice', 'claude-code', 'opus'],
  [{ engine: 'codex', model: 'gpt' }, 'alice', 'builtin', 'usual-for-teammates'],
  [{ model: 'opus', teammateEngine: 'codex' }, 'alice', 'codex', undefined],
  [{ teammateEngine: 'codex', teammateModel: 'gpt' }, 'alice', 'codex', 'gpt'],
  [{ teammateEngine: 'codex', teammateModel: 'gpt' }, 'alice', 'gemini', undefined],
])('with %j, %s on %s gets the model %s', (options, name, engine, model) => {
  const settings = settingsSchema.parse({ model: 'usual', teammateModel: 'usual-for-teammates' });
  expect(modelOf({ options }, settings, { name, engine })).toBe(model);
});

it('runs a keyless user’s team on the agent that they have, at the cost that it reports', async () => {
  const world = await makeWorld({});
  const api = keyless(world);
  const run = () => api.call('team.run', { name: 'shop', repo: world.repo.path, goal: 'Go.' });
  await expect(run()).rejects.toMatchObject({ code: 'no_key' });

  const tokens = { input: 1e6, output: 1e6, cacheRead: 0, cacheWrite: 0 };
  playOutside(world, async ({ name, letters, call, seat }) => {
    expect(seat.settings().model).toBeUndefined();
    const cost = name === 'alice' ? undefined : 0.25;
    seat.report({ type: 'usage', model: 'claude-opus-5-6', purpose: 'turn', tokens, cost });
    if (name === 'alice' || letters[0].type !== 'prompt') return;
    await call('SpawnTeammate', { name: 'alice', role: '', prompt: 'Look.' });
  });
  expect((await run()).warnings[0]).toContain('the team runs on your Claude Code');
  expect((await api.call('team.wait', { team: 'shop' })).status).toBe('finished');

  expect(world.server.requests).toEqual([]);
  // The model has a price, but what the engine does not report is not worked out from it.
  expect((await world.call('team.show')).members).toMatchObject([
    { name: 'team-lead', engine: 'claude-code', usage: { cost: 0.5 } },
    { name: 'alice', engine: 'claude-code', usage: { cost: null } },
  ]);
  await expect(world.call('team.configure', { options: { engine: 'builtin' } })).rejects.toThrow(
    'its engine cannot change',
  );
  const found = await api.call('app.doctor', {});
  expect(found.filter(({ ok, name }) => !ok && name !== 'sandbox')).toEqual([]);
  expect(found.filter(({ absent }) => absent).map(({ name }) => name)).toEqual([
    'key',
    'codex',
    'gemini',
    'opencode',
  ]);
});

it('lets the lead choose only among the engines that the user allowed', async () => {
  const world = await makeWorld({
    'team-lead': lead(
      spawn('alice', { engine: 'claude-code' }),
      spawn('bob', { engine: 'opencode' }),
      spawn('chie'),
    ),
  });
  install(world, 'opencode');
  const engine = playOutside(world, () => 'Here.');
  await world.run({ allowedEngines: ['claude-code'] });

  expect(errors(await world.log('team-lead'))).toEqual([
    'The user has not allowed opencode for this team. Choose from: builtin, claude-code.',
  ]);
  expect(engine.turns.map(({ name }) => name)).toEqual(['alice']);
  expect(world.server.requests.filter(({ member }) => member === 'chie')).toHaveLength(1);
});

it('refuses an unknown engine, a missing program and a budget that cannot hold', async () => {
  const world = await makeWorld({});
  await expect(world.start({ engine: 'nope' })).rejects.toThrow('There is no engine "nope"');
  await expect(world.start({ teammateEngine: 'claude-code' })).rejects.toThrow(
    /Claude Code is not installed.*npm install -g/,
  );
  const unenforceable = "Codex reports no cost, so the team's budget of $25.00 cannot be enforced";
  await expect(world.start({ teammateEngine: 'codex' })).rejects.toThrow(unenforceable);
  expect([await world.home.teamNames(), world.server.requests]).toEqual([[], []]);

  await draw(world, { bob: undefined });
  const add = (name, engine) => world.call('member.add', { name, role: '', prompt: '', engine });
  await expect(add('alice', 'codex')).rejects.toThrow('Codex is not installed');
  const codex = (await world.api.call('engine.list', {})).find(({ name }) => name === 'codex');
  install(world, codex.command, 'my-agent');
  await expect(add('alice', 'codex')).rejects.toThrow(unenforceable);
  await world.call('team.configure', { options: { budget: 'none' } });
  await add('alice', 'codex');
  await expect(world.call('team.configure', { options: { budget: 25 } })).rejects.toThrow(
    unenforceable,
  );

  await world.home.writeSettings({ engines: { mine: { command: 'my-agent' } } });
  // Until the first run, those on the team's engine follow it.
  await world.call('team.configure', { options: { engine: 'mine' } });
  expect((await world.call('team.show')).members).toMatchObject([
    { name: 'bob', engine: 'mine', usage: { cost: null } },
    { name: 'alice', engine: 'codex' },
  ]);
});

it('fails only the member whose program has gone, which a retry then finds again', async () => {
  const held = hold();
  const world = await makeWorld({ bob: held.before(worker) });
  const engine = playOutside(world, () => 'Hello.');
  await draw(world, { bob: undefined });
  await world.call('team.resume');
  rmSync(join(world.env.KUMIKI_ENGINE_PATH, 'claude'));
  const place = { home: world.home, claudeHome: world.env.CLAUDE_CONFIG_DIR };
  await addTeammate(place, world.store, {
    name: 'alice',
    role: '',
    prompt: '',
    engine: 'claude-code',
  });
  await world.call('message.send', { to: 'alice', text: 'Hello.' });
  await expect
    .poll(() => world.state('alice'))
    .toMatchObject({ state: 'failed', detail: expect.stringContaining('is not installed') });

  install(world, 'claude');
  await world.call('member.retry', { member: 'alice' });
  held.release();
  expect(await world.finish()).toMatchObject({ status: 'finished' });
  expect(engine.turns).toHaveLength(1);
});
