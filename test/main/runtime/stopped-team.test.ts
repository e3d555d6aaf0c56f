import { expect, test } from 'vitest';
import { call, on, story } from '../../support/model';
import { makeWorld } from '../../support/team';

test('a team that the user stopped goes on for a message, and for nothing else', async () => {
  const ask = call('AskUser', { question: 'Which currency?' });
  const world = await makeWorld(
    { 'team-lead': story(on('prompt', ask, 'Noted.'), on('Go on', 'Done.')) },
    { wakeTeams: true },
  );
  await world.start();
  const { id } = await world.asked('question');
  await world.call('team.stop');
  const spent = world.server.requests.length;

  await world.call('request.answer', { id, approve: true, feedback: 'Yen' });
  await world.call('task.edit', { edits: [{ op: 'create', subject: 'a' }] });
  await world.call('task.edit', { edits: [{ op: 'delete', id: '1' }] });
  await expect(world.call('member.retry', { member: 'team-lead' })).rejects.toThrow('resume it');
  expect(await world.call('runtime.running')).toEqual([]);
  expect((await world.call('team.show')).outcome.status).toBe('stopped');
  expect(world.server.requests).toHaveLength(spent);

  await world.call('message.send', { to: 'team-lead', text: 'Go on' });
  expect((await world.finish()).status).toBe('finished');
  expect(JSON.stringify(world.server.requests.at(-1).body)).toContain('Yen');
});
