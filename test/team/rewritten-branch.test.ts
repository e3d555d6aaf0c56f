import { expect, it } from 'vitest';
import { call, createTask, on, spawn, story } from '../support/model';
import { BRANCH, makeWorld, results } from '../support/team';
import { worker } from './scripts';

/** A run has landed a.txt as #1, and the user has then taken that off the team branch. */
async function afterReset(...later) {
  const world = await makeWorld({
    'team-lead': story(
      on('prompt', [createTask('a'), spawn('alice')], 'Planned.'),
      on('Go on', ...later, 'Going on.'),
      on('whole team is idle', call('glob', { pattern: '*' }), 'All done.'),
    ),
    alice: worker,
  });
  await world.run();
  world.repo.git('switch', '-qC', BRANCH, 'main');
  world.repo.commit({ 'mine.txt': '' });
  world.repo.git('switch', '-q', 'main');
  return world;
}

it('does not bring back what the user took off the team branch', async () => {
  const world = await afterReset(createTask('b'));
  expect(await world.resume({ message: 'Go on' })).toMatchObject({ unlanded: [] });
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'b.txt', 'mine.txt']);
  expect(world.repo.filesAt('kumiki/shop/task-1')).toContain('a.txt');
});

it('shows the lead the team branch as the user left it', async () => {
  const world = await afterReset(call('glob', { pattern: '*.txt' }));
  await world.resume({ message: 'Go on' });
  const seen = results(await world.log('team-lead')).at(-1).output;
  expect(seen).toContain('mine.txt');
  expect(seen).not.toContain('a.txt');
});
