import { describe, expect, it, vi } from 'vitest';
import { KUMIKI_IDENTITY } from '../../../src/main/git/commit/commit-all';
import { buildCandidate } from '../../../src/main/team/landing/candidate';
import { formerTips } from '../../../src/main/team/worktree/former-tips';
import { followBase } from '../../../src/main/team/run/follow-base';
import { collectGarbage } from '../git/support';
import { BRANCH, landedTeam } from './landed-team';

async function twoTasks() {
  const made = await landedTeam({ 'cart.js': 'one\n2\n3\n4\n5\nsix\n' });
  await made.land('First', { 'cart.js': 'first\n2\n3\n4\n5\nsix\n', 'tax.js': 'tax\n' });
  await made.land('Second', { 'cart.js': 'second\n2\n3\n4\n5\nsix\n' });
  made.user.commit({ 'cart.js': 'one\n2\n3\n4\n5\nmine\n' }, 'Mine');
  return { ...made, follow: () => followBase(made.store, made.repo) };
}

const squashByHand = (user) => {
  user.git('merge', '-q', '--squash', BRANCH);
  user.git('commit', '-qm', 'All of it');
};
const WAYS = {
  'a merge': ({ merge }) => merge('merge.apply'),
  'a squash': ({ merge }) => merge('merge.apply', { squash: true }),
  'a rebase': ({ merge }) => merge('merge.apply', { rebase: true }),
  'a squash by hand': ({ user }) => squashByHand(user),
  'cherry-picks by hand': ({ user }) => user.git('cherry-pick', `main..${BRANCH}`),
};

describe.each(Object.keys(WAYS))('after %s', (way) => {
  it('the team is merged however the base moves on, and goes on from there', async () => {
    const made = await twoTasks();
    const { user, team, merge, land, follow } = made;
    expect(await team('team.merged')).toBeNull();
    await WAYS[way](made);
    const now = user.commit({ 'cart.js': 'rewritten\n', 'tax.js': 'other\n' }, 'Later');
    const whole = { into: 'main', isWhole: true, taskIds: ['1', '2'] };
    expect(await team('team.merged')).toMatchObject(whole);

    await follow();
    expect(user.git('rev-parse', BRANCH)).toBe(now);
    user.git('branch', '-D', 'kumiki/shop/task-1', 'kumiki/shop/task-2');
    collectGarbage(user);
    expect((await team('task.list')).map(({ status }) => status)).toEqual([
      'completed',
      'completed',
    ]);
    expect(await team('task.diff', { id: '2' })).toMatchObject([{ path: 'cart.js' }]);

    await land('Third', { 'cart.js': 'third\n' });
    expect(await team('team.merged')).toMatchObject({ ...whole, isWhole: false });
    expect(await merge('merge.preview')).toMatchObject({
      conflicts: [],
      commitCount: 1,
      tasks: [{ id: '3' }],
    });
  });
});

it('a rebase by hand counts although a conflict changed its lines, and a commit of the same name does not', async () => {
  const { user, team, land } = await landedTeam();
  const commitAt = (date, files) => {
    user.write(files);
    user.git('commit', '-qam', 'Work', `--date=${date}`);
  };
  vi.stubEnv('GIT_COMMITTER_DATE', '2020-01-01T00:00:00Z');
  await land('Work', () => commitAt('2020-01-01T00:00:00Z', { 'cart.js': 'team\n' }));
  commitAt('2020-01-01T00:00:00Z', { 'cart.js': 'mine\n' });
  vi.unstubAllEnvs();
  expect(await team('team.merged')).toBeNull();
  user.git('reset', '-q', '--hard', 'main~');
  commitAt('2020-01-01T00:00:00Z', { 'cart.js': 'both\n' });
  expect(await team('team.merged')).toMatchObject({ isWhole: true });
});

it('work that landed after a squash does not conflict with it, and gets the base merged in', async () => {
  const { user, team, merge, land, follow } = await twoTasks();
  squashByHand(user);
  await land('Third', { 'cart.js': 'third\n2\n3\n4\n5\nsix\n' });
  const onlyThird = { conflicts: [], tasks: [{ id: '3' }] };
  expect(await merge('merge.preview')).toMatchObject(onlyThird);

  await follow();
  expect(user.show(BRANCH, 'cart.js')).toBe('third\n2\n3\n4\n5\nmine');
  expect(await team('team.merged')).toMatchObject({ isWhole: false, taskIds: ['1', '2'] });
  expect(await merge('merge.preview')).toMatchObject(onlyThird);
  await merge('merge.apply', { rebase: true });
  expect(user.git('log', '-2', '--format=%s')).toBe('Third\nAll of it');
});

it.each([
  ['a file', (user) => user.git('rm', '-q', 'tax.js')],
  ['a line', (user) => user.write({ 'cart.js': 'first\n2\n3\n4\n5\nsix\n' })],
])('later work that only takes away %s of a squash is not merged with it', async (_, change) => {
  const { user, team, land, store, repo } = await landedTeam({
    'cart.js': 'one\n2\n3\n4\n5\nsix\n',
  });
  await land('Both', { 'cart.js': 'first\n2\n3\n4\n5\nlast\n', 'tax.js': 'tax\n' });
  squashByHand(user);
  const less = await land('Less', () => (change(user), user.git('commit', '-qam', 'Less')));
  expect(await team('team.merged')).toMatchObject({ isWhole: false, taskIds: ['1'] });
  await followBase(store, repo);
  expect(user.git('diff', less, BRANCH)).toBe('');
});

it('one copy stands for one commit, though another has its subject and second', async () => {
  const { user, team, land } = await landedTeam();
  for (const name of ['a', 'b']) {
    await land('Work', () => {
      user.write({ [name]: name });
      user.git('add', name);
      user.git('commit', '-qm', 'Work', '--date=2020-01-01T00:00:00Z');
    });
  }
  user.commit({ mine: '' }, 'Mine');
  user.git('cherry-pick', `${BRANCH}~`);
  expect(await team('team.merged')).toMatchObject({ isWhole: false, taskIds: ['1'] });
});

it('work that began on a revert lands whole after the team has moved to a squash of that', async () => {
  const { user, store, onTeamBranch, follow } = await twoTasks();
  const revert = onTeamBranch(() => {
    user.git('rm', '-q', 'tax.js');
    user.git('commit', '-qm', 'Revert');
  });
  user.git('switch', '-q', '--detach', revert);
  const commit = user.commit({ 'tax.js': 'tax\n', 'more.js': '' }, 'Again');
  user.git('switch', '-q', 'main');
  squashByHand(user);
  await follow();

  const former = formerTips(await store.config.read(), await store.tasks.list());
  const change = { base: revert, commit, files: [] };
  const work = { change, message: 'Again', formerTips: () => former };
  const built = await buildCandidate(
    user.path,
    user.git('rev-parse', BRANCH),
    work,
    KUMIKI_IDENTITY,
  );
  expect(user.filesAt(built.commit)).toEqual(['cart.js', 'more.js', 'tax.js']);
});

it('a pull request that was squashed counts once it is fetched, and what was pushed stays', async () => {
  const { user, team, follow } = await twoTasks();
  const pushed = user.git('rev-parse', BRANCH);
  squashByHand(user);
  user.git('update-ref', 'refs/remotes/origin/main', 'main');
  user.git('update-ref', `refs/remotes/origin/${BRANCH}`, pushed);
  user.git('reset', '-q', '--hard', 'main~');

  await follow();
  expect(await team('team.merged')).toMatchObject({ into: 'origin/main', isWhole: true });
  expect(user.git('rev-parse', `${BRANCH}^1`)).toBe(pushed);
  expect(user.git('diff', 'origin/main', BRANCH)).toBe('');
});

it('an undo takes the team branch back, and a revert of a squash lets it be merged again', async () => {
  const { user, team, merge, follow } = await twoTasks();
  const own = user.git('rev-parse', BRANCH);
  await merge('merge.apply', { squash: true });
  await follow();
  await merge('merge.undo');
  expect(user.git('rev-parse', BRANCH)).toBe(own);
  expect(await team('team.merged')).toBeNull();

  await merge('merge.apply', { squash: true });
  user.git('revert', '--no-edit', 'HEAD');
  expect(await team('team.merged')).toBeNull();
  expect(await merge('merge.preview')).toMatchObject({ upToDate: false, commitCount: 2 });
});

it('clean-up takes only merged branches, and both it and the merge can be undone', async () => {
  const { user, team, merge, land } = await twoTasks();
  const branches = () =>
    user.git('for-each-ref', '--format=%(refname:lstrip=4)', 'refs/heads/kumiki');
  expect(await team('team.removeBranches')).toEqual({ branches: [] });
  await merge('merge.apply', { squash: true });
  await land('Third', { 'docs.md': 'docs\n' });
  await team('team.removeBranches');
  expect(branches()).toBe('main\ntask-3');

  await merge('merge.apply', { rebase: true });
  await team('team.removeBranches');
  collectGarbage(user);
  expect(branches()).toBe('');
  expect(await team('team.merged')).toMatchObject({ isWhole: true, branches: [] });
  expect(await merge('merge.preview')).toMatchObject({ upToDate: true });
  expect(await merge('merge.undo')).toMatchObject({ restored: BRANCH });
  await team('team.restoreBranches');
  expect(branches()).toBe('main\ntask-1\ntask-2\ntask-3');

  await merge('merge.apply', { squash: true });
  expect(await team('team.delete')).toEqual({ kept: [], reasons: {} });
  expect(user.git('for-each-ref', 'refs/kumiki/merged', 'refs/heads/kumiki')).toBe('');
});
