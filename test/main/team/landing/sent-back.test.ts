import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bash, call, complete, createTask, hold, on, spawn, story } from '../../../support/model';
import { BRANCH, errors, makeWorld } from '../../../support/team';
import { lead, owned, told } from '../../../support/team-scripts';

const BOXED = { mode: 'acceptEdits' };
const completeWith = (meant) => call('TaskUpdate', { taskId: '1', status: 'completed', meant });

it('lands no conflict without markers until the owner chooses, in the sandbox', async () => {
  const [first, second] = [hold(), hold()];
  let commands;
  const world = await makeWorld(
    {
      'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
      alice: story(
        on(
          'task_assignment',
          bash('echo a >>lock; rm old.js'),
          first.before(complete('Dropped old.js')),
          'Landed.',
        ),
      ),
      bob: story(
        on(
          'task_assignment',
          bash('echo b >>lock; echo two >>old.js'),
          second.before(complete()),
          bash('git add -A && git commit -qm Resolved'),
          complete(),
          ({ results }) => {
            commands = results[0].text.match(/(?<=folder:\n {2}).*/g);
            return bash(`${commands[1]} && echo b >>lock && ${commands[3]}`);
          },
          complete(),
          'Landed.',
        ),
      ),
    },
    { files: { lock: '\0base\n', 'old.js': 'one\n' } },
  );
  const task = (id) => world.store.tasks.get(id);
  await world.start(BOXED);
  await Promise.all([first.reached, second.reached]);
  await expect.poll(async () => (await task('1')).metadata.kumiki.collisions).toBeDefined();
  first.release();
  await expect.poll(async () => (await task('1')).status).toBe('completed');
  second.release();

  expect((await world.finish()).status).toBe('finished');
  expect(errors(await world.log('bob'))).toEqual([
    expect.stringMatching(/in lock, old.js[^]*#1 a \(alice\): Dropped old.js[^]*\+two/),
    expect.stringContaining('Conflict markers are left in lock, old.js'),
  ]);
  expect(world.repo.filesAt(BRANCH)).toEqual(['lock']);
  expect(world.repo.show(BRANCH, 'lock')).toBe('\0base\na\nb');
  // The warning was still unread when the task landed.
  expect((await told(world, 'alice')).match(/Collision warning/g) ?? []).toHaveLength(0);
});

it('sends leftovers back by name, and lands and marks only what is then meant', async () => {
  const world = await makeWorld({
    'team-lead': lead(createTask('a'), spawn('alice')),
    alice: story(
      on(
        'task_assignment',
        bash(`echo TOKEN=1 >.env; echo TOKEN= >.env.example; truncate -s 11M film
          mkdir -p node_modules/x; echo 1 >node_modules/x/i.js; git init -q app; touch app/a`),
        completeWith(['.env']),
        bash(`printf '.env\\nnode_modules\\n' >.gitignore; rm -rf app/.git`),
        completeWith(['film']),
        'Landed.',
      ),
    ),
  });
  const { tasks } = await world.run(BOXED);

  expect(errors(await world.log('alice'))).toEqual([
    expect.stringMatching(
      /\.env \(may hold secrets\), film \(12 MB\), node_modules [^]*files: app/,
    ),
  ]);
  expect(world.repo.filesAt(BRANCH).join(' ')).toBe('.env.example .gitignore README.md app/a film');
  expect(tasks[0].metadata.kumiki.marks).toEqual([{ kind: 'leftover', path: 'film' }]);
  const secret = join((await world.state('alice')).worktree, '.env');
  expect(() => world.repo.git('cat-file', '-e', world.repo.git('hash-object', secret))).toThrow();
});

it('keeps leftovers out of every commit, and hands them to the task’s next owner', async () => {
  const world = await makeWorld({
    'team-lead': lead(owned('a', 'alice'), spawn('alice'), spawn('bob')),
    alice: story(
      on('task_assignment', bash('echo TOKEN=1 >.env; touch a; git add .; git commit -qm Oops')),
    ),
    bob: story(on('task_assignment', bash('wc -c <.env >size; rm .env'), complete(), 'Landed.')),
  });
  await world.run();
  const history = (ref) => world.repo.git('log', '--format=', '--name-only', `main..${ref}`);
  expect(history('kumiki/shop/task-1')).toBe('a');
  await expect(world.call('task.done', { id: '1' })).rejects.toThrow('.env (may hold secrets)');

  await world.store.tasks.update('1', (task) => ({ ...task, status: 'pending', owner: 'bob' }));
  expect((await world.resume()).status).toBe('finished');
  expect(history(BRANCH)).not.toContain('.env');
  expect(world.repo.show(BRANCH, 'size').trim()).toBe('8');
  expect(existsSync(join((await world.state('alice')).worktree, '.env'))).toBe(false);
});

it('tells of a collision once, however its files change', async () => {
  const [first, second, third] = [hold(), hold(), hold()];
  const world = await makeWorld({
    'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
    alice: story(
      on(
        'task_assignment',
        bash('echo a >x'),
        first.before(bash('echo a >y')),
        second.before(bash('ls')),
      ),
    ),
    bob: story(on('task_assignment', bash('echo b >x; echo b >y'), third.before('Over.'))),
  });
  const files = async () =>
    (await world.store.tasks.get('1')).metadata.kumiki.collisions?.[0].files;
  await world.start(BOXED);
  await Promise.all([first.reached, third.reached]);
  await expect.poll(files).toEqual(['x']);
  first.release();
  await expect.poll(files).toEqual(['x', 'y']);
  second.release();
  third.release();
  await world.finish();
  expect((await told(world, 'alice')).match(/would conflict in .*?\./g)).toEqual([
    'would conflict in x.',
  ]);
});
