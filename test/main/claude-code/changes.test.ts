import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startTicks } from '../../../src/main/store/locks/process';
import { makeApi } from '../store/api';
import { get, put, taskOf } from '../store/support';
import { makeRepo } from '../../support/repo';
import { chatLine, makeSample, NEW, OLD, words } from './support';

const lead = { name: 'team-lead' };

test('leftovers are hidden until they hold something, and plain task lists are shown', async () => {
  const { call, heard, env } = makeApi('list');
  const at = (...parts) => join(env.CLAUDE_CONFIG_DIR, ...parts);
  put(at('teams', 'alone', 'config.json'), { name: 'alone', createdAt: 1, members: [lead] });
  put(at('teams', 'old.deleted-1', 'config.json'), { name: 'old', members: [lead, { name: 'a' }] });
  put(at('tasks', 'empty', '.highwatermark'), '4');
  put(at('tasks', 'internal', '1.json'), taskOf(1, { metadata: { _internal: true } }));
  put(at('tasks', 'list', '1.json'), taskOf(1));
  expect((await call('teams.watch')).teams).toMatchObject([{ name: 'list', taskList: true }]);
  expect(await call('task.list')).toEqual([taskOf(1)]);

  const listed = () =>
    heard('teams')
      .at(-1)
      ?.teams.map(({ name }) => name)
      .sort();
  put(at('tasks', 'alone', '1.json'), taskOf(1));
  await expect.poll(listed).toEqual(['alone', 'list']);
  put(at('tasks', 'empty', '5.json'), taskOf(5));
  await expect.poll(listed).toEqual(['alone', 'empty', 'list']);
});

test('a team whose folders are named by two rules is one team', async () => {
  const { call, env } = makeApi('My Team_v1.0');
  const at = (...parts) => join(env.CLAUDE_CONFIG_DIR, ...parts);
  put(at('teams', 'my-team-v1-0', 'config.json'), {
    name: 'My Team_v1.0',
    members: [lead, { name: '調査' }],
  });
  put(at('tasks', 'my-team-v1-0', '1.json'), taskOf(1));
  await call('message.send', { to: '調査', text: 'Hi' });
  expect(existsSync(at('teams', 'My-Team_v1-0', 'inboxes', '--.json'))).toBe(true);
  expect(await call('team.list')).toHaveLength(1);
  expect((await call('team.show')).queuedMail).toMatchObject([{ to: '調査' }]);
});

test('mail and finished tasks that Claude Code deletes are kept, though the team is not open', async () => {
  const { call, open, env, inboxFile, taskFile, message } = makeSample(NEW);
  await call('teams.watch');
  put(inboxFile('builder'), [{ ...message('Please start'), text: 'Only in the inbox.' }]);
  const record = join(env.KUMIKI_HOME, 'claude-code', NEW.team, 'team.json');
  await expect.poll(() => readFileSync(record, 'utf8')).toContain('Only in the inbox.');
  put(inboxFile('builder'), []);
  for (const id of NEW.ids) rmSync(taskFile(id));

  const later = open();
  expect((await later.call('activity.read')).mail.map(({ text }) => text)).toContain(
    'Only in the inbox.',
  );
  expect(await later.call('task.list')).toHaveLength(3);
});

test('an unfinished task that goes alone was deleted', async () => {
  const { call, taskFile } = makeSample(NEW);
  await call('team.list');
  rmSync(taskFile(3));
  expect((await call('task.list')).map(({ id }) => id)).toEqual(['1', '2']);
});

test('half-written and unknown things show what can be read', async () => {
  const { call, configFile, taskFile, inboxFile } = makeSample(NEW);
  await call('team.list');
  put(configFile, '{"name": "sess');
  put(taskFile(2), '');
  put(inboxFile('builder'), '[{');
  put(inboxFile('researcher'), [7, { from: 'a', text: '{"type":"new_thing"}', timestamp: 'soon' }]);
  const view = await call('team.show');
  expect([view.members.length, view.damaged.length, view.queuedMail.length]).toEqual([3, 3, 1]);
  expect(await call('task.list')).toHaveLength(3);
});

test('a message to everyone reaches nobody while one inbox is damaged', async () => {
  const { call, inboxFile } = makeSample(NEW);
  const before = get(inboxFile('team-lead'));
  put(inboxFile('researcher'), '[{');
  await expect(call('message.send', { to: '*', text: 'Stop.' })).rejects.toThrow('researcher.json');
  expect(get(inboxFile('team-lead'))).toEqual(before);
});

test('a team runs for as long as its lead’s process does', async () => {
  const { call, heard, configure, leadFile } = makeSample(NEW);
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  await once(child, 'spawn');
  const procStart = process.platform === 'linux' ? await startTicks(child.pid) : undefined;
  configure((config) => ({ ...config, leadProcess: { pid: child.pid, procStart } }));
  await call('team.watch');
  appendFileSync(leadFile, chatLine('user', 'Go on.'));
  const states = () => {
    const { view } = heard('team').at(-1) ?? {};
    return view && [view.state, ...view.members.map(({ state }) => state)];
  };
  await expect.poll(states).toEqual(['running', 'working', 'idle', 'idle']);
  child.kill();
  await expect.poll(states).toEqual(['ended', 'stopped', 'stopped', 'stopped']);
});

test('a forgotten team stays hidden until its files change', async () => {
  const { call, open, taskFile } = makeSample(OLD);
  await call('team.forget');
  expect(await open().call('team.list')).toEqual([]);
  put(taskFile(5), { ...get(taskFile(5)), owner: 'builder' });
  expect(await call('team.list')).toHaveLength(1);
});

test('a team that continues in Kumiki under its own name can still be forgotten', async () => {
  const { call, root } = makeSample(OLD);
  await call('team.continue', { repo: makeRepo(join(root, 'shop')).path });
  await call('team.forget');
  expect(await call('team.list')).toMatchObject([{ name: OLD.team, source: 'kumiki' }]);
});

test('a new team of the same name does not replace the one that was kept', async () => {
  const { call, claude, configure } = makeSample(OLD);
  await call('team.list');
  rmSync(join(claude, 'tasks'), { recursive: true });
  configure((config) => ({ ...config, createdAt: config.createdAt + 1e7 }));
  const [fresh, kept] = await call('team.list');
  expect([fresh.name, kept.name]).toEqual(['cart-fix', expect.stringMatching(/^cart-fix \(2026/)]);
  expect(await call('task.list')).toEqual([]);
  expect(await call('task.list', { team: kept.id })).toHaveLength(3);
});

test('another team of the same session lends it no mail, members or tokens', async () => {
  const { call, open, leadFile } = makeSample(OLD);
  const before = await call('team.show');
  const letter = (text) => `<teammate-message teammate_id="scout">\n${text}\n</teammate-message>`;
  const plan = letter('{"type":"plan_approval_request","requestId":"plan-1"}');
  const earlier = { teamName: OLD.team, timestamp: '2020-01-01T00:00:00Z' };
  const spawned = { status: 'teammate_spawned', name: 'scout' };
  const message = { content: 'Later.', usage: { input_tokens: 1000 } };
  appendFileSync(leadFile, chatLine('user', plan, earlier));
  appendFileSync(leadFile, chatLine('user', plan, { teamName: 'next', toolUseResult: spawned }));
  appendFileSync(leadFile, chatLine('assistant', '', { teamName: 'next', message }));
  expect(await open().call('team.show')).toEqual(before);
});

test('a stranger’s transcript that cannot be read hides no log', async () => {
  const { call, project } = makeSample(NEW);
  mkdirSync(join(project, 'unreadable.jsonl'));
  const tomorrow = new Date(Date.now() + 86_400_000);
  utimesSync(join(project, 'unreadable.jsonl'), tomorrow, tomorrow);
  expect(words(await call('log.read', { member: 'builder' }))).toContain('I will keep working.');
});

test('editing a task drops none of its fields', async () => {
  const { call, env } = makeApi('list');
  const file = (id) => join(env.CLAUDE_CONFIG_DIR, 'tasks', 'list', `${id}.json`);
  const first = taskOf(1, { blocks: ['2', '3', '9'], owner: '', activeForm: null, due: [1] });
  put(file(1), first);
  put(file(2), taskOf(2));
  put(file(3), taskOf(3, { blockedBy: ['1'] }));
  for (const subject of ['Once', 'Twice']) {
    await call('task.edit', { edits: [{ op: 'update', id: '1', subject }] });
    expect(get(file(1))).toEqual({ ...first, subject });
  }
  await call('task.edit', { edits: [{ op: 'unlink', id: '3', after: '1' }] });
  expect(get(file(1)).blocks).toEqual(['2', '9']);
});
