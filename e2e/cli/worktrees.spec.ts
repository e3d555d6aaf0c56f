import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  cast,
  complete,
  createTask,
  hold,
  on,
  spawn,
  story,
  write,
} from '../../test/support/model';
import { repoAt } from '../../test/support/repo';
import { expect, resultOf, test } from './world';
import { startGitHub } from '../../test/support/github';

test('a worktree is inspected, removed and restored, from any folder', async ({ world }) => {
  const { repo, root } = world;
  const path = join(repo.path, '.claude/worktrees/作業');
  repo.git('worktree', 'add', '-b', 'task', path);
  repoAt(path).write({ 'plan.md': 'mine' });
  const outside = (...args) => world.kumiki(['worktree', ...args, '--json'], { cwd: root });

  expect(resultOf(await outside('inspect', path)).verdict).toBe('at-risk');
  expect(resultOf(await outside('inspect', root)).verdict).toBe('refuse');
  expect(await world.json('worktree', 'list')).toMatchObject([
    { main: true },
    {
      owner: { kind: 'claude-code' },
      branch: 'task',
      ahead: 0,
      changes: 1,
      size: expect.any(Number),
    },
  ]);
  expect(await outside('remove', path)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('plan.md'),
  });
  const { id } = resultOf(await outside('remove', path, '--yes'));
  expect((await world.kumiki(['worktree', 'trash'])).stdout).toMatch(
    new RegExp(`${id} +at-risk.*never`),
  );
  expect((await world.kumiki(['worktree', 'trash', '--empty'])).code).toBe(1);
  await world.json('worktree', 'restore', id);
  expect(existsSync(join(path, 'plan.md'))).toBe(true);

  rmSync(join(repo.path, '.claude'), { recursive: true });
  resultOf(await outside('remove', path, '--repo', repo.path));
  expect((await world.json('worktree', 'trash', '--empty', '--yes')).emptied).toHaveLength(1);
});

test('a merge is tried, made and undone; a conflict exits 1', async ({ world }) => {
  const { repo } = world;
  const start = repo.git('rev-parse', 'main');
  repo.git('switch', '-c', 'work');
  repo.commit({ 'README.md': '# Store\n' });
  repo.git('switch', 'main');
  const merge = ['merge', 'work', '--into', 'main'];

  expect(await world.json(...merge, '--dry-run')).toMatchObject({ commit: null, conflicts: [] });
  expect((await world.json(...merge)).commit).toBe(repo.git('rev-parse', 'main'));
  expect(await world.json('merge', '--undo')).toMatchObject({ commit: start, conflicts: [] });
  expect(await world.refusal(['merge', 'nothing', '--into', 'main'])).toContain(
    'no branch nothing',
  );
  expect((await world.kumiki(['merge'])).code).toBe(2);

  const mine = repo.commit({ 'README.md': '# Market\n' });
  const { code, stdout } = await world.kumiki([...merge, '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { commit: null, conflicts: ['README.md'] }]);
  expect([repo.git('rev-parse', 'main'), repo.git('status', '--short')]).toEqual([mine, '']);
});

test('a conflict is resolved, checked and squashed by following the printed commands', async ({
  world,
}) => {
  const { repo } = world;
  repo.commit({ '.kumiki.json': JSON.stringify({ check: 'grep Bazaar README.md' }) });
  repo.git('switch', '-c', 'work');
  repo.commit({ 'README.md': '# Store\n' });
  repo.git('switch', 'main');
  const mine = repo.commit({ 'README.md': '# Market\n' });
  const merge = ['merge', 'work', '--squash', '--check'];

  expect((await world.kumiki(merge)).stderr).toContain('--resolve --squash --check');
  const { path } = await world.json(...merge, '--resolve');
  const finish = (...more) => world.kumiki([...merge, '--continue', ...more], { cwd: path });
  repoAt(path).write({ 'README.md': '# Stall\n' });
  expect(await finish()).toMatchObject({ code: 1, stderr: expect.stringContaining('--trust') });
  expect((await finish('--trust')).stderr).toContain('The check failed');
  expect(repo.git('rev-parse', 'main')).toBe(mine);

  repoAt(path).write({ 'README.md': '# Bazaar\n' });
  expect((await finish()).stdout).toContain(`merge --undo --repo '${repo.path}'`);
  expect(repo.git('log', '-1', '--format=%P')).toBe(mine);
  expect([repo.show('main', 'README.md'), existsSync(path)]).toEqual(['# Bazaar', false]);
});

test('a team branch is tried in a worktree that is kept, and becomes a pull request', async ({
  world,
}) => {
  const { repo, root, env } = world;
  await world.json('team', 'create', 'shop', '--setup', 'echo installed');
  const tried = await world.kumiki(['worktree', 'try', '--team', 'shop']);
  expect(tried.stderr).toContain('\ninstalled\n');
  const path = tried.stdout.trim();
  resultOf(await world.kumiki(['worktree', 'keep', path, '--json'], { cwd: root }));
  expect(await world.refusal(['worktree', 'remove', path])).toContain('you chose to keep it');

  const github = await startGitHub(root, repo);
  Object.assign(env, github.env);
  const { url } = await world.json('merge', 'kumiki/shop/main', '--pr', '-m', 'Shop\n\nWhy.');
  expect(github.state.pulls).toMatchObject([{ url, title: 'Shop', body: 'Why.' }]);
  expect(repo.git('ls-remote', 'origin')).toContain('refs/heads/kumiki/shop/main');
});

test("a teammate's worktree is refused while it lives, and is safe afterwards", async ({
  world,
}) => {
  const held = hold();
  await world.serve(
    cast({
      'team-lead': story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.')),
      alice: story(
        on('task_assignment', write('cart.js', 'x'), held.before(complete('Done.')), 'Landed.'),
      ),
    }),
  );
  const run = world.start(['run', 'Build a cart', '--team', 'shop', '--json']);
  await held.reached;
  const { path } = (await world.json('worktree', 'list')).find(
    ({ owner }) => owner.name === 'alice',
  );
  expect(await world.refusal(['worktree', 'remove', path, '--yes'])).toContain('is at work in it');
  held.release();
  const { branch } = resultOf(await run.ended);

  await world.json('worktree', 'remove', path);
  expect(world.repo.show(branch, 'cart.js')).toBe('x');
});
