import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../src/main/store/locks/process';
import { cast, complete, hold, on, stop, story, write } from '../../test/support/model';
import { expect, resultOf, test } from './world';

const T = ['--team', 'shop'];

test('a run is paused, changed and retried from another process', async ({ world }) => {
  const bobWorks = hold();
  const finishes = ({ result }) => (result ? 'Landed.' : complete());
  const server = await world.serve(
    cast({
      alice: ({ body }) => (body.model === 'claude-sonnet-5-6' ? finishes : stop('refusal')),
      bob: bobWorks.before('Too late.'),
    }),
  );
  await world.json('team', 'create', 'shop', '--teammate-model', 'claude-opus-5-6');
  await world.json('task', 'add', 'Cart', '--owner', 'alice', ...T);
  await world.json('member', 'add', 'alice', ...T);
  await world.json('member', 'add', 'bob', '--prompt', 'Look around.', ...T);
  const run = world.start(['resume', ...T, '--json']);
  await run.shows('alice failed');
  await bobWorks.reached;

  expect((await world.kumiki(['team', 'pause', 'shop'])).stdout).toBe('shop is paused.\n');
  const changes = ['--teammates', '3', '--clear', 'teammate-model'];
  const { stdout } = await world.kumiki(['team', 'set', 'shop', ...changes]);
  expect(stdout).toMatch(/State +paused[^]*Teammates +at most 3/);
  expect(stdout).not.toContain('Teammate model');
  await world.json('member', 'model', 'alice', 'claude-sonnet-5-6', ...T);
  await world.json('member', 'retry', 'alice', ...T);
  await world.json('member', 'stop', 'bob', ...T);
  expect(server.requests.filter(({ member }) => member === 'alice')).toHaveLength(1);
  await world.json('team', 'unpause', 'shop');

  const ended = await run.ended;
  expect(resultOf(ended).tasks).toMatchObject([{ status: 'completed', owner: 'alice' }]);
  expect(ended.stderr.match(/alice failed/g)).toHaveLength(1);
  expect((await world.kumiki(['team', 'pause', 'shop'])).stdout).toContain('is not running');
});

test('the base is merged in, and a conflicting branch is handed over', async ({ world }) => {
  const { repo } = world;
  repo.git('switch', '-qc', 'side');
  repo.commit({ 'cart.js': 'side\n' });
  repo.git('switch', '-q', 'main');
  await world.json('team', 'create', 'shop');
  repo.commit({ 'cart.js': 'main\n', '.kumiki.json': '{ "check": "test -f cart.js" }' });
  const landed = await world.kumiki(['team', 'merge-base', 'shop', '--trust']);
  expect(landed.stdout).toBe('Landed #1 Merge main into the team branch\n');

  const resolve = on('task_assignment', write('cart.js', 'both\n'), complete(), 'Landed.');
  await world.serve(cast({ alice: story(resolve) }));
  await world.json('member', 'add', 'alice', ...T);
  const handed = await world.kumiki(['team', 'hand-over', 'shop', 'side', '--owner', 'alice']);
  expect(handed.stdout).toContain('kumiki resume --team shop');
  const { branch } = await world.json('resume', ...T);
  expect(repo.show(branch, 'cart.js')).toBe('both');
  expect(repo.git('branch', '--contains', 'side')).toContain(branch);
});

test('Ctrl-C ends the check that a command had started', async ({ world }) => {
  // In the sandbox, the check's process has another id.
  world.settings({ sandbox: false });
  const pidFile = join(world.root, 'pid');
  const check = `echo $$ > ${pidFile}.new; mv ${pidFile}.new ${pidFile}; exec sleep 120`;
  await world.json('team', 'create', 'shop', '--check', check);
  world.repo.commit({ 'cart.js': 'cart\n' });

  const merging = world.start(['team', 'merge-base', 'shop']);
  await expect.poll(() => existsSync(pidFile)).toBe(true);
  merging.child.kill('SIGINT');
  await merging.ended;
  const pid = Number(readFileSync(pidFile, 'utf8'));
  await expect.poll(() => identify(pid)).toBeUndefined();
  expect(world.repo.filesAt('kumiki/shop/main')).not.toContain('cart.js');
});

test("a Claude Code team's request names no command, and the team is forgotten", async ({
  world,
}) => {
  const claude = world.env.CLAUDE_CONFIG_DIR;
  cpSync('test/fixtures/claude-code/2.1.47', claude, { recursive: true });
  const messages = readFileSync(join(claude, 'messages.jsonl'), 'utf8').split('\n');
  const asking = messages.find((line) => line.includes('permission_request'));
  writeFileSync(join(claude, 'teams/cart-fix/inboxes/team-lead.json'), `[${asking}]`);

  const { stdout } = await world.kumiki(['request', 'list', '--team', 'cart-fix']);
  expect(stdout).toContain('asks to use Write');
  expect(stdout).not.toContain('kumiki request');
  await world.json('team', 'forget', 'cart-fix');
  expect(await world.json('team', 'list')).toEqual([]);
});

test("a Claude Code team's unfinished tasks go on in a draft", async ({ world }) => {
  cpSync('test/fixtures/claude-code/2.1.47', world.env.CLAUDE_CONFIG_DIR, { recursive: true });
  const subjects = (tasks) => tasks.map(({ subject }) => subject);
  const theirs = await world.json('task', 'list', '--team', 'cart-fix');
  const open = theirs.filter(({ status }) => status !== 'completed');
  expect([theirs.length, open.length]).toEqual([3, 2]);

  const made = await world.json('team', 'continue', 'cart-fix', '--name', 'next', '--repo', '.');
  expect(made).toMatchObject({ name: 'next', draft: true, repo: world.repo.path });
  expect(subjects(await world.json('task', 'list', '--team', 'next'))).toEqual(subjects(open));
});
