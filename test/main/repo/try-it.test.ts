import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { openApi } from '../git/support';

async function team(options = {}) {
  const user = makeRepo(join(scratch(), 'shop'), { '.gitignore': '*.log\n' });
  const { call } = openApi();
  await call('team.create', { name: 'shop', repo: user.path, options });
  const land = (files) => {
    const commit = user.commit(files);
    user.git('branch', '--force', 'kumiki/shop/main', commit);
    return commit;
  };
  return { user, call, land, tryIt: () => call('worktree.tryIt', { team: 'shop' }) };
}

it('follows the team branch, but leaves no commit of the user’s behind, kept or not', async () => {
  const { call, land, tryIt } = await team();
  const { path } = await tryIt();
  const landed = land({ 'cart.js': 'cart' });
  expect(await tryIt()).toEqual({ path, problems: [] });
  expect(repoAt(path).git('rev-parse', 'HEAD')).toBe(landed);

  const mine = repoAt(path).commit({ 'fix.js': 'mine' });
  await call('worktree.keep', { path, keep: true });
  land({ 'tax.js': 'tax' });
  expect((await tryIt()).problems).toEqual([expect.stringContaining('commits of yours')]);
  expect(repoAt(path).git('rev-parse', 'HEAD')).toBe(mine);
});

it('runs setup until it has passed, and then no more', async () => {
  const setup = 'echo ran >>setup.log; test -f network.log';
  const { tryIt } = await team({ setup });
  const { path, problems } = await tryIt();
  expect(problems).toEqual([`Setup failed: ${setup}`]);
  expect((await tryIt()).problems).toEqual(problems);
  repoAt(path).write({ 'network.log': '' });
  expect([(await tryIt()).problems, (await tryIt()).problems]).toEqual([[], []]);
  expect(readFileSync(join(path, 'setup.log'), 'utf8')).toBe('ran\nran\nran\n');
});

it('says that a setup which is not trusted did not run', async () => {
  const { user, tryIt } = await team();
  user.write({ '.kumiki.json': JSON.stringify({ setup: 'npm ci' }) });
  expect((await tryIt()).problems).toEqual([expect.stringMatching(/not trusted: npm ci/)]);
});

it('does not hold setup to the time limit of the check', async () => {
  const { tryIt } = await team({ setup: 'sleep 1.5', checkTimeoutSeconds: 1 });
  expect((await tryIt()).problems).toEqual([]);
});
