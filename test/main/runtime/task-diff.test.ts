import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { openApi } from '../git/support';

it("shows a task's own work, committed or not, and none of the team's", async () => {
  const user = makeRepo(join(scratch(), 'shop'));
  const { call } = openApi();
  await call('team.create', { name: 'shop', repo: user.path, draft: true });
  await call('task.edit', { team: 'shop', edits: [{ op: 'create', subject: 'Cart' }] });
  const files = async () =>
    (await call('task.diff', { team: 'shop', id: '1' })).map(({ path }) => path);
  expect(await files()).toEqual([]);

  const work = repoAt(join(scratch(), 'alice'));
  user.git('worktree', 'add', '-b', 'kumiki/shop/task-1', work.path);
  user.git('branch', '-f', 'kumiki/shop/main', user.commit({ 'landed.js': 'x' }));
  work.commit({ 'cart.js': 'x' });
  work.write({ 'draft.js': 'x' });
  expect(await files()).toEqual(['cart.js', 'draft.js']);
  expect(work.git('status', '--short')).toBe('?? draft.js');
});
