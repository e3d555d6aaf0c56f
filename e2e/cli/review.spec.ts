import { existsSync } from 'node:fs';
import { cast, complete, createTask, on, spawn, story, write } from '../../test/support/model';
import { repoAt } from '../../test/support/repo';
import { expect, test } from './world';

const T = ['--team', 'shop'];

async function runCart(world) {
  await world.serve(
    cast({
      'team-lead': story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.')),
      alice: story(on('task_assignment', write('cart.js', 'add()\ntotal()\n'), complete())),
    }),
  );
  await world.json('run', 'Build a cart', ...T);
}

test('a comment on a line of the diff becomes a task for whoever wrote it', async ({ world }) => {
  await runCart(world);
  const diff = '--- /dev/null\n+++ b/cart.js\n@@ -0,0 +1,2 @@\n+add()\n+total()\n';
  expect((await world.kumiki(['diff', ...T])).stdout).toBe(diff);
  expect((await world.kumiki(['diff', '1', ...T])).stdout).toBe(diff);

  expect(await world.refusal(['comment', 'Round here', ...T])).toContain('FILE:LINE: TEXT');
  const [task, ...more] = await world.json('comment', 'cart.js:2: Round: to cents', ...T);
  expect([task.owner, more]).toEqual(['alice', []]);
  expect(task.description).toContain('total()');
  expect(task.description).toContain('Round: to cents');
});

test('a clean-up waits for the merge, says why a worktree stays, and is undone', async ({
  world,
}) => {
  const { repo } = world;
  const clean = ['worktree', 'clean', ...T];
  await runCart(world);
  expect(await world.refusal(clean)).toContain('nothing was removed');

  await world.json('merge', 'kumiki/shop/main');
  const listed = await world.json('worktree', 'list');
  const { path } = listed.find(({ owner }) => owner.name === 'alice');
  const branches = () => repo.git('branch', '--list', 'kumiki/*', '--format=%(refname:short)');
  const before = branches();
  repoAt(path).write({ 'idea.md': 'mine' });
  const { findings } = await world.json('worktree', 'inspect', path);
  expect(findings).toMatchObject([{ kind: 'untracked' }]);
  expect((await world.kumiki(clean)).stdout).toContain(
    `These stay:\n  ${path}: ${findings[0].text}\n`,
  );
  expect(branches()).not.toContain('task-1');

  repoAt(path).git('clean', '-fq');
  expect(await world.json(...clean)).toMatchObject({ worktrees: [path], kept: [] });
  expect(existsSync(path)).toBe(false);
  await world.json(...clean, '--undo');
  expect(branches()).toBe(before);
});
