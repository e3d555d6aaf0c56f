import {
  bash,
  call,
  cast,
  complete,
  createTask,
  hold,
  meeting,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { expect, heardBy, resultOf, test } from './world';

const T = ['--team', 'shop'];
const read = (path) => call('read', { file_path: path });
const oneTask = story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.'));

test('a diamond lands through a conflict and a failed check', async ({ world }) => {
  const { repo } = world;
  repo.write({ 'README.md': '# Mine, uncommitted\n', 'notes.txt': 'untracked\n' });
  const checkout = () => [repo.git('status', '--porcelain=v2', '--branch'), repo.git('diff')];
  const before = checkout();

  const together = meeting(2);
  const resolveIfAsked = ({ result }) =>
    result.isError ? write('shared.txt', 'left and right\n') : 'Landed.';
  const side = (name) =>
    on(
      `yours: ${name}`,
      read('base.txt'),
      together([write(`${name}.txt`, name), write('shared.txt', `${name}\n`)]),
      complete(),
      resolveIfAsked,
      ({ result, task }) => (result?.name === 'write' ? complete()({ task }) : 'Landed.'),
      'Landed.',
    );
  const server = await world.serve(
    cast({
      'team-lead': story(
        on(
          'prompt',
          [
            createTask('base', { owner: 'alice' }),
            createTask('left', { blockedBy: ['1'], owner: 'bob' }),
            createTask('right', { blockedBy: ['1'], owner: 'carol' }),
            createTask('top', { blockedBy: ['2', '3'], owner: 'alice' }),
            ...['alice', 'bob', 'carol'].map((name) => spawn(name)),
          ],
          'Started.',
        ),
        on('idle_notification', 'The diamond has landed.'),
      ),
      '*': story(
        on('yours: base', write('base.txt', 'the base'), complete('Build on base.txt'), 'Landed.'),
        side('left'),
        side('right'),
        on(
          'yours: top',
          [read('left.txt'), read('right.txt'), write('top.txt', 'BROKEN')],
          complete(),
          write('top.txt', 'top'),
          complete(),
          'Landed.',
        ),
      ),
    }),
  );

  const check = '! grep -H BROKEN *.txt';
  const run = await world.kumiki(['run', 'Build it', ...T, '--check', check, '--json']);

  const result = resultOf(run);
  expect(result).toMatchObject({
    team: 'shop',
    branch: 'kumiki/shop/main',
    summary: 'The diamond has landed.',
    unlanded: [],
    tasks: Array(4).fill({ status: 'completed' }),
  });
  expect(repo.show(result.branch, 'shared.txt')).toBe('left and right');
  expect(repo.show(result.branch, 'top.txt')).toBe('top');
  expect(repo.filesAt(result.branch)).not.toContain('notes.txt');

  const results = ['alice', 'bob', 'carol'].flatMap((name) => heardBy(server, name).results);
  expect(results.filter(({ name }) => name === 'read')).toHaveLength(4);
  expect(results.filter(({ isError }) => isError)).toMatchObject([
    { name: 'TaskUpdate', text: expect.stringContaining('top.txt:BROKEN') },
    { name: 'TaskUpdate', text: expect.stringContaining('shared.txt') },
  ]);
  expect(heardBy(server, 'bob').letters.find(({ task }) => task).text).toContain(
    'Build on base.txt',
  );

  expect(checkout()).toEqual(before);
  expect(run.stderr).toMatch(/^warning: .*uncommitted/);
  expect(run.stderr).toMatch(/#4 top: alice landed/);
  expect(run.stderr).not.toContain('\u001B');

  const shown = await world.json('team', 'show', 'shop');
  expect(shown.members).toMatchObject(Array(4).fill({ state: 'stopped' }));
  expect(shown.usage.output).toBeGreaterThan(0);
  expect(await world.json('log', 'alice', ...T)).toContainEqual(
    expect.objectContaining({ kind: 'call', tool: 'write' }),
  );
});

test('a run that cannot go on exits 1 and says why', async ({ world }) => {
  await world.serve(cast({ 'team-lead': oneTask, alice: 'I give up.' }));
  const { code, stdout, stderr } = await world.kumiki(['run', 'Cart', ...T, '--json']);
  const { status, reason, tasks } = JSON.parse(stdout);
  expect({ code, status }).toEqual({ code: 1, status: 'stalled' });
  expect(tasks[0].status).not.toBe('completed');
  expect(stderr).toContain(`error: ${reason}`);
});

test('a second runner is refused, and SIGTERM leaves a run that resumes', async ({ world }) => {
  const held = hold();
  const finish = held.before(complete());
  const alice = story(on('task_assignment', write('cart.js', 'cart'), finish, 'Landed.'));
  const server = await world.serve(cast({ 'team-lead': oneTask, alice }));
  const run = world.start(['run', 'Cart', ...T, '--json']);
  await held.reached;
  await run.shows('#1 Cart');

  expect(await world.refusal(['resume', ...T])).toContain(String(run.child.pid));
  expect(await world.refusal(['team', 'delete', 'shop'])).toContain('alice');
  run.child.kill('SIGTERM');
  const stopped = await run.ended;
  expect(stopped.code).toBe(1);
  expect(JSON.parse(stopped.stdout).status).toBe('stopped');
  expect(stopped.stderr).toContain('kumiki resume --team shop');

  held.release();
  const sent = await world.json('send', 'alice', 'Mind the empty cart', ...T);
  expect(sent).toMatchObject({ from: 'user', to: 'alice', text: 'Mind the empty cart' });
  const { branch } = await world.json('resume', ...T);
  expect(world.repo.show(branch, 'cart.js')).toBe('cart');
  expect(heardBy(server, 'alice').letters.filter(({ text }) => text === sent.text)).toHaveLength(1);
});

test("a repository's commands run only once they are trusted", async ({ world }) => {
  world.repo.commit({ '.kumiki.json': JSON.stringify({ setup: 'echo ready > set-up.txt' }) });
  const alice = story(on('task_assignment', bash('cat set-up.txt'), complete(), 'Landed.'));
  const server = await world.serve(cast({ 'team-lead': oneTask, alice }));

  expect(await world.refusal(['run', 'Cart', ...T])).toContain('--trust');
  expect(server.requests).toEqual([]);
  await world.json('run', 'Cart', '--team', 'wary', '--ignore-untrusted');
  expect(heardBy(server, 'alice').results[0].text).not.toContain('ready');
  await world.json('run', 'Cart', ...T, '--trust');
  expect(heardBy(server, 'alice').results[0].text).toContain('ready');

  world.repo.commit({ '.kumiki.json': JSON.stringify({ setup: 'echo anew > set-up.txt' }) });
  expect(await world.refusal(['run', 'Cart', '--team', 'later'])).toContain('--trust');
  expect(await world.kumiki(['repo', 'trust'])).toMatchObject({
    stdout: 'Trusted.\n',
    stderr: expect.stringContaining('echo anew'),
  });
  await world.json('run', 'Cart', '--team', 'later');
  expect(heardBy(server, 'alice').results[0].text).toContain('anew');
});

test('a drafted graph is edited, then started', async ({ world }) => {
  const alice = story(
    on('task_assignment', ({ task }) => write(task.subject, 'x'), complete(), 'Landed.'),
  );
  const server = await world.serve(cast({ 'team-lead': oneTask, alice }));
  const draft = await world.json('run', 'Cart', ...T, '--draft');
  expect(draft).toMatchObject({ status: 'drafted', tasks: [{ status: 'pending' }] });

  await world.json('task', 'add', 'Tax', '--blocked-by', '1', ...T);
  await world.kumiki(['notes', 'set', '-', ...T], { input: '\ufeff- Use tabs.\r\n' });
  await world.json('notes', 'add', 'Prices are in yen.', ...T);
  const { branch } = await world.json('resume', ...T);
  expect(world.repo.filesAt(branch)).toEqual(['Cart', 'README.md', 'Tax']);
  expect(JSON.stringify(heardBy(server, 'alice'))).toContain('Prices are in yen.');

  await world.json('notes', 'keep', ...T);
  await world.json('team', 'create', 'later');
  const { stdout } = await world.kumiki(['notes', 'show', '--team', 'later']);
  expect(stdout).toBe('- Use tabs.\n- Prices are in yen.\n');
});

test('a hand-made team is steered and stopped from another process', async ({ world }) => {
  const [first, second] = [hold(), hold()];
  const holds = [first, second];
  await world.serve(cast({ alice: () => holds.shift().before('Too late.') }));
  await world.json('team', 'create', 'shop');
  await world.json('task', 'add', 'Cart', ...T);
  await world.json('member', 'add', 'alice', ...T);
  const run = world.start(['resume', ...T, '--json']);
  await first.reached;
  const log = world.start(['log', 'alice', ...T, '--follow']);
  await log.shows('Task #1 is yours');

  await world.json('member', 'interrupt', 'alice', ...T);
  await world.json('member', 'mode', 'alice', 'default', ...T);
  await world.json('send', 'alice', 'Start with the tests', ...T);
  expect((await second.reached).text).toContain('Start with the tests');
  await log.shows('Start with the tests');
  expect(await world.json('member', 'list', ...T)).toContainEqual(
    expect.objectContaining({ name: 'alice', state: 'working', mode: 'default' }),
  );

  await world.json('team', 'stop', 'shop');
  expect(JSON.parse((await run.ended).stdout).status).toBe('stopped');
});
