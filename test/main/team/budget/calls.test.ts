import { expect, it } from 'vitest';
import { call, complete, createTask, on, spawn, story } from '../../../support/model';
import { makeWorld } from '../../../support/team';
import { lead, told, writesItsFile } from '../../../support/team-scripts';

const read = call('read', { file_path: 'README.md' });
const threeCalls = story(on('task_assignment', read, writesItsFile, complete('Noted.')));
const requestsOf = ({ server }, isOne) => server.requests.filter(({ member }) => isOne(member));

it('makes 3 calls for each of 30 tasks that take 3, and one for the lead after its plan', async () => {
  const tasks = Array.from({ length: 30 }, (_, index) =>
    createTask(`t${index + 1}`, { blockedBy: index < 3 ? [] : [index - 2] }),
  );
  const teammates = ['alice', 'bob', 'chie'];
  const world = await makeWorld({
    'team-lead': lead(...teammates.map((name) => spawn(name)), ...tasks),
    '*': threeCalls,
  });
  expect(await world.run()).toMatchObject({ status: 'finished', summary: 'All done.' });

  expect(requestsOf(world, (member) => member !== 'team-lead')).toHaveLength(90);
  // The plan's calls, the words that end its turn, and the summary.
  expect(requestsOf(world, (member) => member === 'team-lead')).toHaveLength(3);
  for (const name of teammates) {
    const [first] = requestsOf(world, (member) => member === name);
    expect(first.letters).toMatchObject([
      { type: 'prompt', text: `Work as ${name}.` },
      { type: 'task_assignment' },
    ]);
  }
  expect(
    (await told(world, 'team-lead')).match(/is idle.\n\nCompleted #\d+: Noted./g),
  ).toHaveLength(30);
});

it('makes only the work’s calls in a team with no lead, and goes on after a call that failed', async () => {
  const missing = call('read', { file_path: 'missing' });
  const world = await makeWorld({
    alice: story(
      on('yours: a', read, writesItsFile, complete()),
      on('yours: b', (turn) => [missing, complete()(turn)], 'Seen.'),
    ),
  });
  await world.api.call('team.create', { name: 'shop', repo: world.repo.path, lead: false });
  await world.call('task.edit', {
    edits: ['a', 'b'].map((subject) => ({ op: 'create', subject })),
  });
  await world.call('member.add', { name: 'alice', role: '', prompt: 'Build.' });
  expect((await world.resume()).status).toBe('finished');

  expect(world.server.requests.map(({ member }) => member)).toEqual(Array(5).fill('alice'));
  expect((await world.log('alice')).at(-1)).toMatchObject({ kind: 'text', text: 'Seen.' });
});
