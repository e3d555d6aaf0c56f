import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { TaskStore } from '../../../../src/main/store/tasks/store';
import { bash, complete, hold, on, spawn, story } from '../../../support/model';
import { BRANCH, makeWorld, results, TEAM } from '../../../support/team';
import { lead, owned, told, worker, writesItsFile } from '../../../support/team-scripts';

const states = async (world) =>
  (await world.call('task.list')).map(({ id, status, blockedBy }) =>
    [id, status, ...blockedBy].join(' '),
  );
const subjects = ({ repo }) => repo.git('log', '--format=%s', '--reverse', BRANCH).split('\n');

/** A team with no run, whose tasks have landed: `[subject, files, blockers]` each. */
async function landed(works, check?) {
  const world = await makeWorld({}, { files: { lines: 'a\n\n\n\n\nz\n' } });
  const { repo, store } = world;
  await world.api.call('team.create', { name: TEAM, repo: repo.path, options: { check } });
  repo.git('switch', '-q', BRANCH);
  for (const [subject, files, blockedBy] of works) {
    const from = repo.git('rev-parse', 'HEAD');
    const landing = { from, to: repo.commit(files, subject) };
    const result = check && { command: check, passed: true, output: '', at: 0 };
    const progress = { landing, completedAt: Date.now(), check: result };
    const { id } = await store.tasks.create({ subject, blockedBy }, progress);
    await store.tasks.update(id, (task) => ({ ...task, status: 'completed' }));
    repo.git('branch', `kumiki/shop/task-${id}`);
  }
  repo.git('switch', '-q', 'main');
  return world;
}

it('rebuilds the branch without a task, returns all that need it with their cause, and undoes that', async () => {
  const odd = 'dir/"é\\ \n.txt';
  const world = await landed(
    [
      ['one', { one: '1\n', lines: 'A\n\n\n\n\nz\n' }],
      ['after one', { two: '' }, ['1']],
      ['same file', { lines: 'A\n\n\n\n\nZ\n' }],
      ['same line', { one: '4\n' }],
      ['needs one', { user: '' }],
      ['apart', { [odd]: '' }],
    ],
    'test ! -e user || test -e one || { echo No one.; false; }',
  );
  const { repo } = world;
  const [before, tasksBefore] = [repo.git('rev-parse', BRANCH), await world.call('task.list')];

  expect(await world.call('task.previewRevert', { id: '1' })).toMatchObject({
    affected: [{ cause: 'chosen' }, { cause: 'dependent' }, { id: '4', cause: 'conflict' }],
    replayed: ['3', '5', '6'],
  });
  expect(repo.git('rev-parse', BRANCH)).toBe(before);

  const { affected, replayed } = await world.call('task.revert', { id: '1', reason: 'Wrong.' });
  expect(replayed).toEqual(['3', '6']);
  expect(affected.slice(2).map(({ why }) => why)).toEqual([
    'It no longer applies without #1, though no edge said so. Both change one.',
    expect.stringMatching(/^It no longer passes without #1, #2, #4, .* The check failed: test/),
  ]);
  expect(await states(world)).toEqual([
    ...['1 pending', '2 pending 1', '3 completed'],
    ...['4 pending 1', '5 pending 2 4', '6 completed'],
  ]);
  expect(subjects(world)).toEqual(['Start', 'same file', 'apart']);
  expect(repo.filesAt(BRANCH)).toEqual([odd, 'lines']);
  expect(repo.show(BRANCH, 'lines')).toBe('a\n\n\n\n\nZ');
  expect(repo.git('branch', '--no-merged', BRANCH)).toBe('');

  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('gc', '-q', '--prune=now');
  await world.call('task.undoRevert', { id: '1' });
  expect(repo.git('rev-parse', BRANCH)).toBe(before);
  expect(await world.call('task.list')).toEqual(tasksBefore);
  await expect(world.call('task.undoRevert', { id: '1' })).rejects.toThrow(/nothing to undo/);
});

it('reverts pushed work by new commits, deletes on request, and undoes that under later work', async () => {
  const world = await landed([
    ['one', { one: '1\n' }],
    ['same line', { one: '2\n' }],
    ['after one', { three: '' }, ['1']],
    ['apart', { four: '' }],
  ]);
  const { repo } = world;
  repo.git('update-ref', `refs/remotes/origin/${BRANCH}`, `${BRANCH}~2`);

  await world.call('task.revert', { id: '1', delete: true });
  expect(await states(world)).toEqual(['2 pending', '4 completed']);
  expect(subjects(world).slice(1)).toEqual([
    ...['one', 'same line', 'Revert "same line"', 'Revert "one"', 'apart'],
  ]);
  expect(repo.filesAt(BRANCH)).toEqual(['four', 'lines']);

  repo.git('switch', '-q', BRANCH);
  repo.commit({ mine: '' }, 'By hand');
  await expect(world.call('task.undoRevert', { id: '1' })).rejects.toThrow(/is checked out in/);
  repo.git('switch', '-q', 'main');
  await world.call('task.undoRevert', { id: '1' });
  expect(subjects(world).slice(1)).toEqual(['one', 'same line', 'after one', 'apart', 'By hand']);
  expect(await states(world)).toEqual([
    ...['1 completed', '2 completed', '3 completed 1', '4 completed'],
  ]);
});

it('finds the pushed task that fails the check after a revert, and reverts that too', async () => {
  const works = ['one', 'apart', 'user'].map((name) => [name, { [name]: name }]);
  const world = await landed(works, 'test ! -e user || test -e one');
  world.repo.git('update-ref', `refs/remotes/origin/${BRANCH}`, BRANCH);
  await world.call('task.revert', { id: '1' });
  expect(await states(world)).toEqual(['1 pending', '2 completed', '3 pending 1']);
  expect(subjects(world).slice(4)).toEqual(['Revert "user"', 'Revert "one"']);
});

it('rewrites nothing that the user has merged by hand into another branch than the base', async () => {
  const world = await landed([['one', { one: '1' }]]);
  world.repo.git('branch', 'release', BRANCH);
  await world.call('task.revert', { id: '1' });
  expect(subjects(world)).toEqual(['Start', 'one', 'Revert "one"']);
});

it('reverts one task of a squash, and the next merge takes only that away', async () => {
  const world = await landed([
    ['one', { one: '1' }],
    ['two', { two: '2' }],
  ]);
  const { repo, api } = world;
  const squash = () => api.call('merge.apply', { repo: repo.path, branch: BRANCH, squash: true });
  await squash();
  const merged = repo.git('rev-parse', 'main');
  expect((await world.call('task.revert', { id: '1' })).affected).toMatchObject([
    { isReverted: true },
  ]);
  expect(repo.git('rev-parse', `${BRANCH}^`)).toBe(merged);
  expect(await states(world)).toEqual(['1 pending', '2 completed']);
  await squash();
  expect(repo.filesAt('main')).toEqual(['lines', 'two']);
});

it('replays the merges of an earlier release as one commit each, and keeps the base’s', async () => {
  const world = await landed([['one', { one: '1' }]]);
  const { repo, store } = world;
  // Its task had merged the team branch in, so the first parent is not that branch.
  const from = repo.git('rev-parse', BRANCH);
  repo.git('switch', '-q', '--detach');
  repo.commit({ two: '2' }, 'wip');
  repo.git('merge', '-q', '--no-edit', BRANCH);
  repo.git('branch', '-f', BRANCH);
  const landing = { from, to: repo.git('rev-parse', 'HEAD') };
  await store.tasks.create({ subject: 'two' }, { landing, completedAt: Date.now() });
  await store.tasks.update('2', (task) => ({ ...task, status: 'completed' }));
  repo.git('switch', '-q', 'main');
  repo.commit({ news: '' }, 'News');
  await world.call('team.mergeBase');

  expect((await world.call('task.revert', { id: '1' })).replayed).toEqual(['2', '3']);
  expect(repo.git('log', '--first-parent', '--format=%s', BRANCH)).toBe(
    'Merge main into the team branch\ntwo\nStart',
  );
  expect(repo.git('rev-parse', `${BRANCH}^2`)).toBe(repo.git('rev-parse', 'main'));
  expect(repo.filesAt(BRANCH)).toEqual(['lines', 'news', 'two']);
});

it('changes nothing if the check is broken anyway, or a commit by hand needs the task', async () => {
  const world = await landed(
    [
      ['one', { one: '' }],
      ['two', { two: '' }],
    ],
    'false',
  );
  const { repo } = world;
  await expect(world.call('task.revert', { id: '1' })).rejects.toThrow(/fails even with #2/);
  repo.git('switch', '-q', BRANCH);
  const tip = repo.commit({ two: 'mine' }, 'By hand');
  repo.git('switch', '-q', 'main');
  await expect(world.call('task.revert', { id: '2' })).rejects.toThrow(
    /By hand.*no longer applies/,
  );
  expect(repo.git('rev-parse', BRANCH)).toBe(tip);
  expect(await states(world)).toEqual(['1 completed', '2 completed']);
});

it('finishes or forgets a take-back that was cut short, as the branch says', async () => {
  const world = await landed([
    ['one', { one: '' }],
    ['two', { two: '' }],
  ]);
  const { repo, store } = world;
  const before = repo.git('rev-parse', BRANCH);
  vi.spyOn(TaskStore.prototype, 'transact').mockRejectedValueOnce(new Error('Killed.'));
  await expect(world.call('task.revert', { id: '1', reason: 'Wrong.' })).rejects.toThrow();
  const file = join(store.dir, 'take-backs.json');
  const [after, journal] = [repo.git('rev-parse', BRANCH), readFileSync(file)];

  repo.git('branch', '-f', BRANCH, before);
  expect(await states(world)).toEqual(['1 completed', '2 completed']);
  repo.git('branch', '-f', BRANCH, after);
  for (let crashes = 0; crashes < 2; crashes++) {
    writeFileSync(file, journal);
    expect(await world.call('task.list')).toMatchObject([
      { status: 'pending', metadata: { kumiki: { takenBack: { reason: 'Wrong.' } } } },
      { status: 'completed', metadata: { kumiki: { landing: { to: after } } } },
    ]);
  }
  await world.call('task.undoRevert', { id: '1' });
  expect(repo.git('rev-parse', BRANCH)).toBe(before);
});

it('takes a task back during a run, and no work under way or in the queue brings it in again', async () => {
  const [writing, redoing] = [hold(), hold()];
  let attempts = 0;
  const readOldWork = ({ letters }) => bash(/git diff \w+ \w+/.exec(letters.at(-1).text)[0]);
  const after1 = { blockedBy: ['1'] };
  const world = await makeWorld({
    'team-lead': lead(
      ...[owned('a', 'alice'), owned('b', 'bob', after1), owned('c', 'carol', after1)],
      ...[spawn('alice'), spawn('bob'), spawn('carol')],
    ),
    alice: story(
      on(
        'took it back',
        (turn) => (attempts++, redoing.before(readOldWork(turn))),
        hold().before(''),
      ),
      on('task_assignment', writesItsFile, complete(), 'Landed.'),
    ),
    bob: story(on('task_assignment', writesItsFile, writing.before(complete()), 'Landed.')),
    carol: story(on('task_assignment', writesItsFile, complete(), 'Landed.')),
  });
  const { repo } = world;
  const gate = join(await world.sharedFolder(), 'gate');
  // It stays in the check for as long as it has both a's work and c's.
  await world.start({
    check: `test ! -e a.txt || test ! -e c.txt || { touch ${gate}; sleep 600; }`,
  });
  await writing.reached;
  await vi.waitUntil(() => existsSync(gate), { timeout: 60_000 });
  const edits = ['2', '3'].map((id) => ({ op: 'unlink', id, after: '1' }));
  await world.call('task.edit', { edits });

  await world.call('task.revert', { id: '1', reason: 'Too terse.' });
  await redoing.reached;
  expect(await world.call('task.diff', { id: '2' })).toMatchObject([{ path: 'b.txt' }]);
  writing.release();
  await expect
    .poll(() => states(world), { timeout: 60_000 })
    .toEqual(['1 in_progress', '2 completed', '3 completed']);
  expect(repo.filesAt(BRANCH)).toEqual(['README.md', 'b.txt', 'c.txt']);
  expect(subjects(world).sort()).toEqual(['Start', 'b', 'c']);

  redoing.release();
  await expect
    .poll(async () => results(await world.log('alice')).at(-1).output, { timeout: 60_000 })
    .toContain('+++ b/a.txt');
  expect(await told(world, 'alice')).toContain("The user's reason: Too terse.");

  // The undo stops alice, who is doing it again.
  await world.call('team.configure', { options: { check: 'true' } });
  await world.call('task.undoRevert', { id: '1' });
  expect((await world.finish()).status).toBe('finished');
  expect(repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'b.txt', 'c.txt']);
  expect(await told(world, 'team-lead')).toContain('#1 a: the user took it back: Too terse.');
  expect(attempts).toBe(1);
});

it('leaves no idle teammate on the commits that went, where they would count as its work', async () => {
  const world = await makeWorld({
    'team-lead': lead(owned('a', 'alice'), spawn('alice')),
    alice: worker,
  });
  await world.run();
  const path = join(world.home.worktreesDir(TEAM), 'alice');

  await world.call('task.revert', { id: '1' });
  const inspected = await world.api.call('worktree.inspect', { repo: world.repo.path, path });
  expect(inspected).toMatchObject({ verdict: 'safe', findings: [] });

  await world.call('task.undoRevert', { id: '1' });
  expect(existsSync(join(path, 'a.txt'))).toBe(true);
});

it('counts the branch of a task that it replayed as merged, though its commit is newer', async () => {
  const world = await landed([
    ['one', { one: '' }],
    ['two', { two: '' }],
  ]);
  await world.store.tasks.update('2', (task) => {
    task.metadata.kumiki.completedAt -= 60_000;
    return task;
  });
  await world.call('task.revert', { id: '1' });
  await world.api.call('merge.apply', { repo: world.repo.path, branch: BRANCH });
  expect((await world.call('team.merged')).branches).toEqual(['kumiki/shop/task-2']);
});
