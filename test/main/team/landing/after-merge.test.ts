import { expect, it } from 'vitest';
import { bash, complete, on, spawn, story, write } from '../../../support/model';
import { BRANCH, errors, makeWorld } from '../../../support/team';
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

it('a hand-over after a squash holds only the true conflict, and a leftover ======= goes back', async () => {
  const world = await makeWorld({
    'team-lead': lead(
      owned('first', 'alice'),
      owned('second', 'alice', { blockedBy: ['1'] }),
      spawn('alice'),
    ),
    alice: story(
      on(
        'yours: Merge',
        write('tax.txt', 'mine\n=======\nteam\n'),
        complete(),
        write('tax.txt', 'both\n'),
        complete(),
      ),
      on('yours: first', write('cart.txt', 'first\n'), complete()),
      on('yours: second', bash('echo second >cart.txt; echo team >tax.txt'), complete()),
    ),
  });
  const { repo, api, call } = world;
  await world.run();
  repo.git('merge', '-q', '--squash', `${BRANCH}~`);
  repo.git('commit', '-qm', 'The first');
  repo.commit({ 'tax.txt': 'mine\n' }, 'Mine');

  await call('team.handOver', { ref: 'main' });
  expect((await world.resume()).status).toBe('finished');
  expect(errors(await world.log('alice'))).toEqual([
    expect.stringContaining('line is left in tax.txt'),
  ]);
  await api.call('merge.apply', { repo: repo.path, branch: BRANCH, rebase: true });
  expect(repo.git('log', '--format=%s')).toBe('second\nMine\nThe first\nStart');
  expect([repo.show('main', 'cart.txt'), repo.show('main', 'tax.txt')]).toEqual(['second', 'both']);
});
