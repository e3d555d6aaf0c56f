import { expect, it } from 'vitest';
import { bash, complete, on, spawn, story, write } from '../../../support/model';
import { BRANCH, makeWorld } from '../../../support/team';
import { lead, owned } from '../../../support/team-scripts';

it('a follow-up after a squash and a clean-up starts from the base as it is, and merges cleanly', async () => {
  const world = await makeWorld({
    'team-lead': lead(owned('cart', 'alice'), spawn('alice')),
    alice: story(
      on('yours: cart', write('cart.txt', 'first\n'), complete()),
      on('yours: more', bash('cat mine.txt >cart.txt'), complete()),
    ),
  });
  const { repo, api, call } = world;
  const merge = (more) => api.call('merge.apply', { repo: repo.path, branch: BRANCH, ...more });
  await world.run();
  await merge({ squash: true });
  expect((await call('team.removeBranches')).branches).toContain(BRANCH);
  const base = repo.commit({ 'mine.txt': 'mine\n' }, 'Mine');

  await call('task.edit', { edits: [{ op: 'create', subject: 'more', blockedBy: ['1'] }] });
  expect(await world.resume()).toMatchObject({ status: 'finished', unlanded: [] });
  expect(repo.git('rev-parse', `${BRANCH}^`)).toBe(base);
  expect(await merge({ rebase: true })).toMatchObject({ conflicts: [], team: 'shop' });
  expect(repo.show('main', 'cart.txt')).toBe('mine');
  expect(await call('team.merged')).toMatchObject({ isWhole: true, taskIds: ['1', '2'] });
});
