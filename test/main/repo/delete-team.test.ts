import { join } from 'node:path';
import { expect, it } from 'vitest';
import { repoAt } from '../../support/repo';
import { BRANCH, landedTeam } from './landed-team';

it('says why each thing stays, and leaves the repository listed', async () => {
  const { user, store, team, merge, land } = await landedTeam({
    '.kumiki.json': '{"teardown": "exit 1"}',
  });
  const { trust } = await merge('repo.inspect');
  await merge('repo.trust', { digest: trust.digest });
  await land('Work', { 'cart.js': 'cart\n' });
  const [clean, dirty] = ['alice', 'bob'].map((name) =>
    join(store.dir, '../../worktrees/shop', name),
  );
  for (const path of [clean, dirty]) user.git('worktree', 'add', '-q', '--detach', path, 'main');
  repoAt(dirty).write({ 'ideas.md': 'mine' });

  expect((await team('team.delete')).reasons).toEqual({
    [clean]: 'Its teardown failed: exit 1',
    [dirty]: expect.stringMatching(/^1 .*file/),
    [BRANCH]: 'It holds unmerged work.',
  });
  expect(await team('repo.list')).toEqual([user.path]);
});
