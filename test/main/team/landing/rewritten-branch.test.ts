import { expect, it } from 'vitest';
import { sh } from '../../git/support';
import { bash, call, complete, createTask, hold, on, spawn, story } from '../../../support/model';
import { BRANCH, makeWorld, results } from '../../../support/team';
import { lead, worker, writesItsFile } from '../../../support/team-scripts';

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
  expect(await world.resume({ message: 'Go on' })).toMatchObject({
    unlanded: ['kumiki/shop/task-1'],
  });
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'b.txt', 'mine.txt']);
  expect(world.repo.filesAt('kumiki/shop/task-1')).toContain('a.txt');
});

it('shows a task as pending as soon as its work is off the branch, with no run', async () => {
  const world = await afterReset();
  expect(await world.call('task.list')).toMatchObject([{ status: 'pending', owner: 'user' }]);

  await world.call('team.watch');
  world.repo.git('branch', '-f', BRANCH, 'kumiki/shop/task-1');
  await expect.poll(async () => (await world.store.tasks.get('1')).status).toBe('completed');
  world.repo.git('branch', '-f', BRANCH, 'main');
  expect(await world.call('task.get', { id: '1' })).toMatchObject({ status: 'pending' });
});

it('shows the lead the team branch as the user left it', async () => {
  const world = await afterReset(call('glob', { pattern: '*.txt' }));
  await world.resume({ message: 'Go on' });
  const seen = results(await world.log('team-lead')).at(-1).output;
  expect(seen).toContain('mine.txt');
  expect(seen).not.toContain('a.txt');
});

it('holds the dependents of a task whose work was taken off, until the user lands it again', async () => {
  const world = await afterReset(createTask('b', { blockedBy: ['1'] }));
  const { status, reason, tasks } = await world.resume({ message: 'Go on' });
  expect([status, ...tasks.map((task) => task.status)]).toEqual(['stalled', 'pending', 'pending']);
  expect(reason).toMatch(/#1: its work was taken off the team branch.*kumiki task done 1/);

  expect(await world.call('task.done', { id: '1' })).toMatchObject({ owner: 'alice' });
  expect((await world.resume()).status).toBe('finished');
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'b.txt', 'mine.txt']);
});

it('notices a reset during a run, and lets no running task bring the work back', async () => {
  const held = hold();
  const world = await makeWorld({
    'team-lead': lead(createTask('a'), createTask('b'), spawn('alice')),
    alice: story(
      on(
        'task_assignment',
        writesItsFile,
        ({ task }) => (task.subject === 'b' ? held.before(complete()) : complete()),
        'Landed.',
      ),
    ),
  });
  await world.start({ mode: 'acceptEdits' });
  await held.reached;
  const landed = world.repo.git('rev-parse', BRANCH);
  world.repo.git('branch', '-f', BRANCH, 'main');
  await expect.poll(async () => (await world.store.tasks.get('1')).status).toBe('pending');
  held.release();

  expect((await world.finish()).status).toBe('stalled');
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'b.txt']);
  expect(world.repo.git('rev-list', BRANCH)).not.toContain(landed);
});

it('reopens a task only if a rewrite or a revert dropped its work', async () => {
  const edit = ({ task }) => bash(`echo ${task.id} >${task.subject}`);
  const world = await makeWorld({
    'team-lead': lead(createTask('a'), createTask('a'), createTask('c'), spawn('alice')),
    alice: story(on('task_assignment', edit, complete(), 'Landed.')),
  });
  await world.run();
  const { git } = world.repo;
  const landed = git('rev-parse', BRANCH);
  world.repo.commit({ news: '' });
  const openAfter = async (script) => {
    git('switch', '-qC', BRANCH, landed);
    sh(world.repo.path, `${script}; git switch -q main`);
    const { tasks } = await world.resume();
    return tasks.filter(({ status }) => status !== 'completed').map(({ id }) => id);
  };

  expect(await openAfter('git rebase -q main')).toEqual([]);
  expect(await openAfter('git rebase -q main; git reset --soft main; git commit -m All')).toEqual(
    [],
  );
  expect(await openAfter('git rebase -q --onto main HEAD^')).toEqual(['1', '2']);
  expect(await openAfter('git revert --no-edit HEAD')).toEqual(['3']);
  await world.call('task.done', { id: '3' });
  expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a', 'c']);
});
