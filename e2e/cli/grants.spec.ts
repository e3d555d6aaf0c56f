import { bash, cast, complete, createTask, on, spawn, story } from '../../test/support/model';
import { expect, test } from './world';

const PACKAGE = { 'package.json': '{"scripts": {"test": "test -f cart.js"}}' };

const oneTask = cast({
  'team-lead': story(on('prompt', [createTask('cart'), spawn('alice')], 'Started.')),
  alice: story(on('task_assignment', bash('echo cart > cart.js'), complete(), 'Landed.')),
});

test('a new team gets the proposed check, or the one that is kept for its repository', async ({
  world,
}) => {
  world.repo.commit(PACKAGE);
  const create = async (...args) => (await world.kumiki(['team', 'create', ...args])).stdout;
  expect(await create('a')).toMatch(/Check +npm test\n/);
  expect(await create('b', '--check', 'make quick', '--remember')).toMatch(/Check +make quick\n/);
  expect(await create('c')).toMatch(/Check +make quick\n/);
  expect((await world.kumiki(['repo', 'list'])).stdout).toContain('Check: make quick');
  await world.json('repo', 'forget');
  expect(await create('d')).toMatch(/Check +npm test\n/);
});

test('with no sandbox, a proposed check needs the user’s word', async ({ world }) => {
  world.repo.commit(PACKAGE);
  world.settings({ sandbox: false, permissions: { allow: ['Bash'] } });
  await world.serve(oneTask);
  const { stdout, stderr } = await world.kumiki(['run', 'Add a cart', '--team', 'shop']);
  expect(stderr).toContain(
    "pass --trust, or: --setup 'npm install --no-package-lock' --check 'npm test'",
  );
  expect(stderr).toContain('tasks land unchecked');
  expect(stdout).toContain('completed, unchecked');
  expect(stdout).toContain('1 task landed unchecked.');

  const asking = world.start(['team', 'create', 'next'], { terminal: true });
  await asking.answer('Use them?', 'y');
  await asking.ended;
  expect((await world.json('team', 'show', 'next')).commands).toEqual({
    setup: 'npm install --no-package-lock',
    check: 'npm test',
  });
});

test('a check that the sandbox blocks is granted its folder at the terminal', async ({ world }) => {
  await world.serve(oneTask);
  const args = ['run', 'Add a cart', '--team', 'shop', '--check', 'mkdir -p ~/.tool/cache'];
  const run = world.start(args, { terminal: true });
  await run.shows('The sandbox kept it from writing to ~/.tool');
  await run.shows('write to ~/.tool');
  await run.answer('[a] allow and check again', 'a');
  expect((await run.ended).code).toBe(0);
  const { options } = await world.json('team', 'show', 'shop');
  expect(options.grants.write).toEqual(['~/.tool']);
});
