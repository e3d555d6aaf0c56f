import { expect, test } from 'vitest';
import { makeApi } from '../store/api';
import { configOf, makeTeam, put, startWorker, taskOf } from '../store/support';

const members = ['alice', 'bob'].map((name) => ({ name, agentId: name, joinedAt: 1, cwd: '/a' }));
const started = { type: 'run', at: 1, phase: 'started' };
const stateOf = (member, state, more = {}) => ({ type: 'state', at: 2, member, state, ...more });

async function makeViews() {
  const api = makeApi();
  return { ...api, ...(await makeTeam({ members }, api.env.KUMIKI_HOME)) };
}

test('members have the states of their run, until its process dies', async () => {
  const { call, heard, home, store } = await makeViews();
  expect((await call('team.watch')).view.state).toBe('new');
  const worker = await startWorker();
  await worker.run(home, 'lease');
  await store.events.append([started, stateOf('alice', 'working'), stateOf('bob', 'failed')]);
  const states = () => {
    const { view } = heard('team').at(-1) ?? {};
    return view && [view.state, ...view.members.map(({ state }) => state)];
  };
  await expect.poll(states).toEqual(['running', 'working', 'failed']);
  await worker.kill();
  await expect.poll(states).toEqual(['interrupted', 'stopped', 'failed']);
  expect(heard('activity').flatMap(({ events }) => events)).toHaveLength(3);
});

test('a cost is unknown until its price is set', async () => {
  const { call, home, store } = await makeViews();
  const tokens = { input: 1e6, output: 0, cacheRead: 0, cacheWrite: 0 };
  const record = { ...tokens, at: 1, model: 'local', purpose: 'turn', contextWindow: 4e6 };
  await store.usage.append([
    { ...record, member: 'alice', cost: 1 },
    { ...record, member: 'bob', taskId: '1', cost: null },
    { ...record, member: 'bob', taskId: '1', cost: null },
  ]);
  expect((await call('team.show')).usage).toMatchObject({ input: 3e6, cost: null });
  put(home.settingsFile, { prices: { local: { ...tokens, input: 2 } } });
  expect(await call('team.show')).toMatchObject({
    usage: { cost: 5 },
    taskUsage: { 1: { cost: 4 } },
    members: [{ usage: { cost: 1 }, context: 0.25 }, { usage: { cost: 4 } }],
  });
});

test('needs of all teams are ordered by the work that they hold up', async () => {
  const { call, heard, home, store, taskFile } = await makeViews();
  put(taskFile(1), taskOf(1, { owner: 'alice', status: 'in_progress' }));
  put(taskFile(2), taskOf(2, { owner: 'bob', status: 'in_progress' }));
  put(taskFile(3), taskOf(3, { blockedBy: ['2'] }));
  expect((await call('teams.watch')).needs).toEqual([]);

  const outcome = { status: 'finished', summary: 'Done.', unlanded: [], endedAt: 1 };
  await home.createTeam(configOf('other', { outcome }));
  await store.events.append([started, stateOf('alice', 'failed', { detail: 'No.' })]);
  const question = { type: 'question', sender: 'bob', payload: { question: 'Why?' } };
  for (const target of ['user', 'alice']) await store.requests.create({ ...question, target });
  const domain = { tool: 'network', input: {}, reason: '', rules: [] };
  await store.requests.create({
    type: 'permission',
    sender: 'system',
    target: 'user',
    payload: domain,
  });
  const needs = () =>
    heard('needs')
      .at(-1)
      ?.needs.map(({ kind, holdsUp }) => `${kind} ${holdsUp}`);
  await expect.poll(needs).toEqual(['request 1', 'failure 0', 'request 0', 'outcome 0']);
  await call('team.dismiss', { team: 'other' });
  await expect.poll(needs).toEqual(['request 1', 'failure 0', 'request 0']);

  await home.removeTeam('other');
  await expect.poll(() => heard('teams').at(-1).teams).toMatchObject([{ name: 'shop' }]);
});

test('a team that cannot be read is listed with its problem', async () => {
  const { call, home } = await makeViews();
  put(home.team('broken').config.path, '{');
  put(home.team('newer').config.path, { formatVersion: 9 });
  expect((await call('team.list')).map(({ name, problem }) => [name, problem])).toEqual([
    ['shop', undefined],
    ['broken', expect.stringContaining('config.json cannot be read')],
    ['newer', expect.stringContaining('newer format')],
  ]);
});

test('a burst of changes comes in few events, which hold only what changed', async () => {
  const { call, heard, taskFile } = await makeViews();
  put(taskFile(1), taskOf(1));
  await call('team.watch');
  for (let id = 2; id <= 301; id++) put(taskFile(id), taskOf(id));
  await expect.poll(() => heard('tasks').flatMap(({ changed }) => changed)).toHaveLength(300);
  expect(heard('tasks').length).toBeLessThan(10);
});
