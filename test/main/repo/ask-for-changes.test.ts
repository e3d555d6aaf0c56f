import { expect, it } from 'vitest';
import { landedTeam } from './landed-team';

it('gives each comment to the teammate who wrote, or removed, its line', async () => {
  const { user, team, land } = await landedTeam({
    'cart.js': 'one\ngone\nthree\n',
    'old.js': 'old\n',
  });
  for (const name of ['alice', 'bob']) {
    await team('member.add', { name, role: 'developer', prompt: 'Work.' });
  }
  await land('Open', { 'cart.js': 'one\n}\nthree\n' }, 'alice');
  await land('Close', { 'cart.js': 'one\n}\nthree\n}\n' }, 'bob');
  await land('Docs', { 'docs.md': 'docs\n' }, 'carol');
  user.commit({ 'mine.js': 'mine\n' });
  const on = (path, line, text, more = {}) => ({ path, line, side: 'new', text, ...more });
  const ask = (...comments) => team('team.askForChanges', { comments });

  await expect(ask(on('cart.js', 1, 'Fine'), on('cart.js', 9, 'No'))).rejects.toThrow(
    'cart.js has no line 9',
  );
  await expect(ask(on('../x', 1, 'No'))).rejects.toThrow('There is no file ../x');
  expect(await team('task.list')).toHaveLength(3);

  const tasks = await ask(
    on('cart.js', 2, 'Why a brace?'),
    on('cart.js', 4, 'And here?'),
    on('cart.js', 2, 'Keep this', { side: 'old' }),
    on('docs.md', 7, 'It has moved', { quote: 'docs' }),
    on('old.js', 1, 'Nobody wrote this'),
    on('cart.js', 1, 'Beside your work', { taskId: '1' }),
  );
  expect(tasks.map(({ owner, blockedBy }) => [owner, blockedBy])).toEqual([
    ['alice', ['1']],
    ['bob', ['2']],
    [undefined, ['3']],
    [undefined, []],
  ]);
  expect(tasks[0].description).toContain(
    'cart.js:2: Why a brace?\n> }\n\ncart.js:2 (before your change): Keep this\n> gone\n\ncart.js:1: Beside your work',
  );
  expect(tasks[2].description).toContain('docs.md:1: It has moved');
  expect((await team('team.diff')).map(({ path }) => path)).toEqual(['cart.js', 'docs.md']);
});
