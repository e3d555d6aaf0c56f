import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyDelta, NOTHING_LIVE } from '../../../src/shared/agent/live';
import { connectOverLine, serveHome } from '../../support/host';
import { call, hold, steps } from '../../support/model';
import { makeWorld, TEAM as team } from '../../support/team';

const poll = (look) => expect.poll(look, { timeout: 60_000 });

/** A host with a draft team. The world's own `call` is another process on that machine. */
async function hosted(scripts = {}) {
  const world = await makeWorld(scripts);
  const server = await serveHome(world.env);
  const client = await connectOverLine(world.env);
  const create = (options = {}) =>
    client.call('team.create', { name: team, repo: world.repo.path, draft: true, options });
  const subjects = async () => (await world.call('task.list')).map(({ subject }) => subject);
  return { world, server, client, create, subjects };
}
const adding = (subject) => ({ team, edits: [{ op: 'create', subject }] });

test('a command whose answer was lost is done once, and is answered after the next link', async () => {
  const { world, server, client, create, subjects } = await hosted();
  await create();
  client.loseAnswers();
  const answer = client.call('task.edit', adding('Cart'));
  await poll(subjects).toEqual(['Cart']);
  await client.cut();
  await expect(client.call('task.edit', adding('Unsent'))).rejects.toMatchObject({
    code: 'offline',
  });
  await client.mend();
  expect((await answer).tasks).toMatchObject([{ id: '1', subject: 'Cart' }]);
  expect(await subjects()).toEqual(['Cart']);

  // A new server cannot know whether it was done, so only what reads is sent again.
  client.loseAnswers();
  const doubtful = client.call('task.edit', adding('Checkout')).catch((error) => error);
  const read = client.call('task.list', { team });
  await poll(subjects).toEqual(['Cart', 'Checkout']);
  await client.cut();
  await server.close();
  await serveHome(world.env);
  client.loseWelcome();
  await client.mend();
  expect((await doubtful).message).toContain('may or may not have been done');
  expect(await read).toHaveLength(2);
  expect(await subjects()).toEqual(['Cart', 'Checkout']);
});

test('a job goes on while its client is away, and its output comes whole and once', async () => {
  const { world, client, create } = await hosted();
  const shared = await world.sharedFolder();
  const wait = (name) => `until [ -e '${shared}/'${name} ]; do sleep 0.05; done`;
  await create({ setup: `echo one; ${wait('a')}; echo two; ${wait('b')}; echo three` });
  const printed = () =>
    client
      .heard('output')
      .map(({ text }) => text)
      .join('')
      .match(/^(one|two|three)$/gm);
  const job = client.call('worktree.tryIt', { team, job: 'setup' });
  await poll(printed).toEqual(['one']);
  client.loseAnswers();
  writeFileSync(join(shared, 'a'), '');
  await client.cut();
  writeFileSync(join(shared, 'b'), '');
  await client.mend();
  expect((await job).problems).toEqual([]);
  expect(printed()).toEqual(['one', 'two', 'three']);
});

test('watches catch up, and each of two clients gets only its own events', async () => {
  const held = hold();
  const asking = ['Which one?', call('AskUser', { question: 'Go on?' })];
  const { world, client } = await hosted({ 'team-lead': steps(held.before(asking), 'Done.') });
  const other = await connectOverLine(world.env);
  const lead = { team, member: 'team-lead' };
  const started = client.call('team.run', { name: team, repo: world.repo.path, goal: 'Build.' });
  await held.reached;
  await world.call('task.edit', adding('Doomed'));
  await client.call('teams.watch', {});
  await client.call('team.watch', { team });
  await client.call('stream.watch', lead);
  const first = await client.call('log.watch', lead);
  await other.call('team.watch', { team });

  await client.cut();
  held.release();
  const { id } = await world.asked('question');
  await world.call('task.edit', { edits: [{ op: 'delete', id: '1' }] });
  await client.mend();

  expect((await started).team).toBe(team);
  expect(client.heard('tasks').at(-1).removed).toEqual(['1']);
  expect(client.heard('team').at(-1).view.requests).toMatchObject([{ id }]);
  await poll(() => client.heard('needs').at(-1).needs).toMatchObject([{ request: { id } }]);
  const live = () =>
    client.heard('delta').reduce((all, { delta }) => applyDelta(all, delta), NOTHING_LIVE);
  await poll(() => live().text).toBe('Which one?');

  await other.call('request.answer', { team, id, approve: true, feedback: 'Yes' });
  expect((await other.call('team.wait', { team })).summary).toBe('Done.');
  const entries = () => [first, ...client.heard('log')].flatMap((page) => page.entries);
  await poll(entries).toEqual(JSON.parse(JSON.stringify(await world.log('team-lead'))));
  expect(other.heard('team')).not.toEqual([]);
  expect(['delta', 'log', 'needs'].flatMap(other.heard)).toEqual([]);
  for (const { connection } of [client, other]) {
    expect(connection.state).toEqual({ status: 'online' });
  }
});

test('a server resumes what was cut off once it has a key, and nothing that the user stopped', async () => {
  const held = hold();
  const world = await makeWorld({
    'team-lead': steps(call('AskUser', { question: 'Go?' }), held.before('Done.')),
  });
  const first = await serveHome(world.env);
  await expect(serveHome(world.env)).rejects.toMatchObject({ code: 'busy' });
  const client = await connectOverLine(world.env);
  for (const name of ['cut', 'stopped', 'stopped later']) {
    await client.call('team.run', { name, repo: world.repo.path, goal: 'Build.' });
  }
  await client.call('team.stop', { team: 'stopped' });
  await first.close();
  expect(await client.is('offline')).toMatchObject({ cause: 'stopped' });

  await world.call('team.stop', { team: 'stopped later' });

  const { ANTHROPIC_API_KEY: apiKey, ...keyless } = world.env;
  const { log } = await serveHome(keyless);
  await client.mend();
  expect(log).toEqual([expect.stringContaining('Could not resume cut')]);
  // The client's own environment has a key, which stays here.
  expect((await client.call('app.info', {})).key).toBe('none');
  await client.call('runtime.setKey', { key: { source: 'memory', apiKey } });
  await poll(() => client.call('runtime.running', {})).toEqual(['cut']);
});
