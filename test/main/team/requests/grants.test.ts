import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import {
  bash,
  call,
  complete,
  createTask,
  hold,
  on,
  spawn,
  story,
  write,
} from '../../../support/model';
import { BRANCH, errors, letters, makeWorld } from '../../../support/team';
import { lead, worker } from '../../../support/team-scripts';

const BOXED = { mode: 'acceptEdits' };
const CACHING = 'mkdir -p ~/.tool && touch ~/.tool/a';
const GRANT = { write: ['~/.tool'] };

const oneTask = (alice = worker) => ({
  'team-lead': lead(createTask('cart'), spawn('alice')),
  alice,
});

async function trust({ api, repo }) {
  const { digest } = (await api.call('repo.inspect', { repo: repo.path })).trust;
  await api.call('repo.trust', { repo: repo.path, digest });
}

it('grants a blocked check what it needs, and asks a second team nothing', async () => {
  const world = await makeWorld(oneTask());
  const { api, repo } = world;
  await world.start({ ...BOXED, check: CACHING });
  expect((await world.asked('broken_check')).payload.blocked.grant).toEqual(GRANT);
  await world.answer('broken_check', { approve: true, remember: true });
  expect(await world.finish()).toMatchObject({ status: 'finished', unchecked: undefined });
  expect(await api.call('merge.check', { repo: repo.path, branch: BRANCH })).toMatchObject({
    passed: true,
  });

  await world.start({ ...BOXED, check: CACHING }, { name: 'second' });
  expect((await api.call('team.wait', { team: 'second' })).status).toBe('finished');
  expect(await api.call('request.list', { team: 'second', all: true })).toEqual([]);

  expect(await api.call('repo.remembered', {})).toMatchObject([{ repo: repo.path, grants: GRANT }]);
  await api.call('repo.forget', { repo: repo.path, item: 'Commands may write to ~/.tool' });
  expect(await api.call('repo.remembered', {})).toEqual([]);
  const again = await api.call('merge.check', { repo: repo.path, branch: BRANCH });
  expect(again).toMatchObject({ passed: false, blocked: { grant: GRANT } });
});

it('lets the merge’s check reach a domain that was allowed in the run', async () => {
  const registry = createServer((_request, response) => response.end('{}'));
  await once(registry.listen(0, '127.0.0.2'), 'listening');
  onTestFinished(() => void registry.close().closeAllConnections());
  const url = `http://127.0.0.2:${registry.address().port}/`;
  const check = `NO_PROXY= no_proxy= npm ping --fetch-retries 0 --registry ${url}`;
  const world = await makeWorld(oneTask());
  await world.start({ ...BOXED, check });
  await world.answer('permission', { approve: true });
  await world.finish();

  const result = await world.api.call('merge.check', { repo: world.repo.path, branch: BRANCH });
  expect(result.passed, result.output).toBe(true);
});

it('offers what a teammate’s command was kept from, and tells it of the grant', async () => {
  const held = hold();
  const world = await makeWorld(
    oneTask(
      story(
        on('task_assignment', bash(CACHING), held.before(write('cart', ''))),
        on('may work now', bash(CACHING), complete(), 'Landed.'),
      ),
    ),
  );
  await world.start(BOXED);
  await held.reached;
  const { id, payload } = await world.asked('permission');
  expect(payload).toMatchObject({ tool: 'sandbox', input: { member: 'alice' }, grant: GRANT });
  await world.answer('permission', { approve: true });
  await vi.waitUntil(
    async () => (await world.call('request.list', { all: true })).find((r) => r.id === id).applied,
    { timeout: 60_000 },
  );
  held.release();

  expect(await world.finish()).toMatchObject({ status: 'finished', unchecked: 1 });
  expect(existsSync(join(world.env.HOME, '.tool/a'))).toBe(true);
  expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('The sandbox kept')]);
  for (const name of ['alice', 'team-lead']) {
    expect(letters(await world.log(name), 'settings_changed')).toMatchObject([
      { text: expect.stringContaining('write to ~/.tool') },
    ]);
  }
});

it('runs one command outside only if the user says so', async () => {
  const outside = (name) =>
    call('bash', { command: `touch ~/${name}`, outside_sandbox: 'Needed.' });
  const steps = [outside('yes'), outside('no'), bash('touch ~/boxed'), complete(), 'Landed.'];
  const world = await makeWorld(oneTask(story(on('task_assignment', ...steps))));
  await world.start(BOXED);
  expect((await world.asked('permission')).payload).toMatchObject({
    outside: 'Needed.',
    rules: [],
  });
  await world.answer('permission', { approve: true });
  await world.answer('permission', { approve: false });
  await world.finish();

  const made = ['yes', 'no', 'boxed'].filter((name) => existsSync(join(world.env.HOME, name)));
  expect(made).toEqual(['yes']);
});

it('uses a check that is repaired mid-run once it is trusted, with no new system prompt', async () => {
  const world = await makeWorld(oneTask(), { files: { '.kumiki.json': '{"check":"false"}' } });
  await trust(world);
  await world.start(BOXED);
  await world.asked('broken_check');
  const repaired = { check: 'test -f cart.txt', sandbox: { ports: [5432] } };
  writeFileSync(join(world.repo.path, '.kumiki.json'), JSON.stringify(repaired));
  const said = async () => JSON.stringify(await world.call('activity.read'));
  await vi.waitUntil(async () => (await said()).includes('until you trust'), { timeout: 60_000 });
  expect((await world.call('team.show')).projectCommands.check).toBe('false');
  const { items } = (await world.api.call('repo.inspect', { repo: world.repo.path })).trust;
  expect(items.at(-1)).toMatchObject({ text: 'Commands may reach local port 5432' });

  await trust(world);
  const { tasks } = await world.finish();
  expect(tasks[0].metadata.kumiki.check).toMatchObject({ command: repaired.check, passed: true });
  expect((await world.call('team.show')).projectCommands.check).toBe(repaired.check);

  await world.call('message.send', { to: 'alice', text: 'Anything else?' });
  await world.resume({ message: 'Anything else?' });
  for (const name of ['alice', 'team-lead']) {
    const own = world.server.requests.filter(({ member }) => member === name);
    const systems = [...new Set(own.map(({ body }) => JSON.stringify(body.system)))];
    expect(systems).toEqual([expect.stringContaining('The check is: false')]);
    expect(letters(await world.log(name), 'settings_changed')).toMatchObject([
      { text: expect.stringContaining('The check is: test -f cart.txt') },
    ]);
  }
});

it('keeps a check for a repository until its own settings name another', async () => {
  const { api, repo } = await makeWorld({});
  const kept = async () => (await api.call('repo.inspect', { repo: repo.path })).remembered;
  await api.call('repo.remember', { repo: repo.path, setup: '', check: 'make quick' });
  expect(await kept()).toEqual({ setup: '', check: 'make quick' });
  writeFileSync(join(repo.path, '.kumiki.json'), '{"check":"make all"}');
  expect(await kept()).toEqual({ setup: '' });
});

it.each([
  [{ port: [5432] }, 'port'],
  [{ ports: ['5432'] }, 'ports'],
  [{ write: ['build'] }, 'must start with / or ~/'],
  [{ outside: ['*'] }, 'must start with a program'],
  ['off', 'sandbox'],
])('refuses the sandbox setting %j', async (sandbox, why) => {
  const files = { '.kumiki.json': JSON.stringify({ sandbox }) };
  const { api, repo } = await makeWorld({}, { files });
  await expect(api.call('repo.inspect', { repo: repo.path })).rejects.toThrow(why);
});
