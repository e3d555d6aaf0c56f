import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  bash,
  call,
  cast,
  complete,
  createTask,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { expect, heardBy, test } from './world';

const T = ['--team', 'shop'];
const lead = (more = {}) =>
  story(on('prompt', [createTask('Cart'), spawn('alice', more)], 'Started.'));

test('the user gives trust, and answers a plan, permissions and a question', async ({ world }) => {
  world.repo.commit({ '.kumiki.json': JSON.stringify({ check: 'test -f README.md' }) });
  const alice = story(
    on(
      'task_assignment',
      call('SubmitPlan', { plan: 'Rewrite it all.\u001B]0;gotcha\u0007' }),
      call('SubmitPlan', { plan: 'Touch one file.' }),
      bash('touch first'),
      bash('touch second'),
      bash('touch second'),
      call('AskUser', { question: 'Which currency?', options: ['Dollars', 'Yen'] }),
      complete(),
      'Landed.',
    ),
  );
  const server = await world.serve(cast({ 'team-lead': lead({ planRequired: true }), alice }));
  const args = ['run', 'Cart', ...T, '--plans', 'user', '--mode', 'default'];
  const run = world.start(args, { terminal: true });

  await run.shows('test -f README.md');
  await run.answer('Trust them?', 'y');
  await run.shows('Rewrite it all.');
  await run.answer('[n] reject', 'n');
  await run.answer('What should change?', 'Less, please');
  await run.shows('Touch one file.');
  await run.answer('[n] reject', 'y');
  await run.shows('touch first');
  await run.answer('[n] deny', 'n');
  await run.answer('Why?', 'Not that one');
  await run.shows('Bash(touch');
  await run.answer('[n] deny', 'a');
  await run.shows('2. Yen');
  await run.answer('your own answer', '2');

  await run.shows('kumiki merge kumiki/shop/main --into main');
  const { code, stdout } = await run.ended;
  expect(code).toBe(0);
  expect(stdout).not.toContain('\u001B]0;');
  expect(heardBy(server, 'alice').results).toMatchObject([
    { name: 'SubmitPlan', text: expect.stringContaining('Less, please') },
    { name: 'SubmitPlan', isError: false },
    { name: 'bash', isError: true, text: expect.stringContaining('Not that one') },
    { name: 'bash', isError: false },
    { name: 'bash', isError: false },
    { name: 'AskUser', text: expect.stringContaining('Yen') },
  ]);
  expect(world.repo.filesAt('kumiki/shop/main')).toEqual(['.kumiki.json', 'README.md', 'second']);
});

test('an answer from elsewhere withdraws the prompt, and Ctrl-C keeps the request', async ({
  world,
}) => {
  const alice = story(
    on('task_assignment', bash('touch one'), bash('mkdir two'), complete(), 'Landed.'),
  );
  await world.serve(cast({ 'team-lead': lead(), alice }));
  const run = world.start(['run', 'Cart', ...T, '--mode', 'default'], { terminal: true });

  await run.shows('[n] deny');
  const [first] = await world.json('request', 'list', ...T);
  await world.json('request', 'approve', first.id, ...T);
  await run.shows('mkdir two');
  await run.shows('[n] deny');
  run.type('\u0003');
  await run.shows('kumiki resume --team shop');
  expect((await run.ended).code).toBe(1);

  const pending = await world.json('request', 'list', ...T);
  expect(pending).toMatchObject([
    { type: 'permission', payload: { input: { command: 'mkdir two' } } },
  ]);
  const resumed = world.start(['resume', ...T]);
  await resumed.shows(`kumiki request approve ${pending[0].id} --team shop`);
  await world.json('request', 'approve', pending[0].id, ...T);
  expect((await resumed.ended).code).toBe(0);
  expect(world.repo.filesAt('kumiki/shop/main')).toContain('one');
});

test('the user answers for the budget, a review, a broken check, the account and a shutdown', async ({
  world,
}) => {
  const dear = { input: 1000, output: 1000, cacheRead: 1000, cacheWrite: 1000 };
  world.settings({ prices: { dear } });
  const mended = join(world.root, 'mended');
  const cart = (text) => [write('cart.js', text), complete()];
  const alice = story(on('task_assignment', ...cart('first'), ...cart('second'), 'Landed.'));
  let broke = false;
  const fault = () => (broke ? 'no_credit' : undefined);
  const server = await world.serve(cast({ 'team-lead': lead(), alice }), { fault });
  const options = [
    '--model',
    'dear',
    '--budget',
    '0.01',
    '--review',
    '--check',
    `test -e ${mended}`,
  ];
  const run = world.start(['run', 'Cart', ...T, ...options], { terminal: true });

  await run.answer('[n] end the run', 'b');
  await run.answer('The new total', '0.02');
  await run.answer('The new total', '$900');
  await run.answer('[n] send it back', 'n');
  await run.answer('What should change?', 'Once more');
  await run.answer('[n] send it back', 'y');
  await run.shows('[y] check again');
  await world.json('member', 'add', 'bob', ...T);
  await world.json('member', 'shutdown', 'bob', ...T);
  // Reminded once, bob still does not answer, so the request waits its turn at the terminal.
  await expect
    .poll(() => world.json('request', 'list', ...T))
    .toContainEqual(expect.objectContaining({ type: 'shutdown', target: 'user' }));
  writeFileSync(mended, '');
  broke = true;
  run.type('y\r');
  await run.answer('[y] force it to stop', 'y');
  await expect.poll(() => world.repo.filesAt('kumiki/shop/main')).toContain('cart.js');
  await run.answer('[y] try again', 'n');

  expect((await run.ended).code).toBe(1);
  expect(world.repo.show('kumiki/shop/main', 'cart.js')).toBe('second');
  expect(heardBy(server, 'alice').results[1].text).toContain('Once more');
  expect(await world.json('team', 'show', 'shop')).toMatchObject({
    options: { budget: 900 },
    formerMembers: [{ name: 'bob' }],
    outcome: { reason: expect.stringContaining('credit') },
  });
});

test('a busy API is named before its first answer, and a run from a tag merges into a branch', async ({
  world,
}) => {
  let busy = true;
  const alice = story(on('task_assignment', write('cart.js', 'cart'), complete(), 'Landed.'));
  const fault = () => (busy ? 'overloaded' : undefined);
  await world.serve(cast({ 'team-lead': lead(), alice }), { fault });
  world.repo.git('tag', 'v1');
  const run = world.start(['run', 'Cart', ...T, '--base', 'v1'], { terminal: true });

  await run.shows('overloaded');
  busy = false;
  await run.shows('kumiki merge kumiki/shop/main --into main');
  expect((await run.ended).code).toBe(0);
});
