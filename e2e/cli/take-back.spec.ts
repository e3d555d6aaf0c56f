import { expect, test } from './world';

const T = ['--team', 'shop'];

test('task revert shows the reach, and needs --yes where nobody can answer', async ({ world }) => {
  const { repo } = world;
  await world.json('team', 'create', 'shop');
  repo.git('switch', '-qc', 'kumiki/shop/task-1');
  repo.commit({ 'cart.js': '' });
  repo.git('switch', '-q', 'main');
  await world.json('task', 'add', 'Cart', ...T);
  await world.json('task', 'done', '1', '--message', 'feat: cart', ...T);
  const subject = () => repo.git('log', '-1', '--format=%s', 'kumiki/shop/main');

  const { stderr } = await world.kumiki(['task', 'revert', '1', ...T]);
  expect(stderr).toMatch(/would mean:\n {2}#1 Cart: back to pending\n.*pass --yes/);
  expect(subject()).toBe('feat: cart');

  const { stdout } = await world.kumiki(['task', 'revert', '1', '--delete', '--yes', ...T]);
  expect(stdout).toBe(
    'Took back #1:\n  #1 Cart: deleted\nUndo: kumiki task revert 1 --undo --team shop\n',
  );
  expect(subject()).toBe('Start');
  expect(await world.json('task', 'revert', '1', '--undo', ...T)).toEqual({ restored: ['1'] });
  expect(subject()).toBe('feat: cart');
});
