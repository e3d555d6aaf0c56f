import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { mergeInto } from '../../../src/main/git/worktree/checkout';
import { bash, call, complete, createTask, on, spawn, story, write } from '../../support/model';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';
import { BRANCH, errors, makeWorld, results } from '../../support/team';
import { openApi, sh } from './support';

afterEach(() => vi.unstubAllEnvs());

const oneTask = (subject) => ({
  'team-lead': story(on('prompt', [createTask(subject), spawn('alice')], 'Started.')),
  alice: story(on('task_assignment', write('README.md', 'Edited.'), complete(), 'Landed.')),
});

it('lists, removes and restores worktrees under safe.bareRepository', async () => {
  const user = makeRepo(join(scratch(), 'shop'));
  const path = join(scratch(), 'work');
  user.git('worktree', 'add', '-q', path);
  const config = join(scratch(), 'config');
  user.git('config', '--file', config, 'safe.bareRepository', 'explicit');
  vi.stubEnv('GIT_CONFIG_GLOBAL', config);

  const [api, repo] = [openApi(), user.path];
  expect(await api.call('worktree.list', { repo })).toMatchObject([{ path: repo }, { path }]);
  const { id } = await api.call('worktree.remove', { path });
  await api.call('trash.restore', { repo, id });
  expect(repoAt(path).git('branch', '--show-current')).toBe('work');
});

it('keeps the text of commits whole where git is set to another encoding', async () => {
  const subject = 'Add the café';
  const { repo, api, run } = await makeWorld(oneTask(subject));
  repo.git('config', 'i18n.commitEncoding', 'ISO-8859-1');
  const subjectOf = (ref) => repo.git('log', '-1', '--encoding=UTF-8', '--format=%s', ref);

  await run();
  expect(subjectOf(BRANCH)).toBe(subject);
  const request = { repo: repo.path, branch: BRANCH };
  expect((await api.call('merge.preview', request)).commits).toMatchObject([{ subject }]);
  await api.call('merge.apply', { ...request, message: 'Open the café' });
  expect(subjectOf('main')).toBe('Open the café');
});

it('lands an edit that core.ignoreStat would hide', async () => {
  const { repo, run } = await makeWorld(oneTask('Edit'));
  repo.git('config', 'core.ignoreStat', 'true');
  await run();
  expect(repo.show(BRANCH, 'README.md')).toBe('Edited.');
});

it('takes the base to be the branch where a tag has the same name', async () => {
  const { repo, call, run } = await makeWorld(oneTask('Edit'));
  repo.git('tag', 'main');
  repo.commit({ 'before.js': '' });
  await run({}, { base: 'main' });
  expect(repo.filesAt(BRANCH)).toContain('before.js');

  repo.commit({ 'after.js': '' });
  await call('team.mergeBase');
  expect(repo.filesAt(BRANCH)).toContain('after.js');
});

it('brings landed work into a task whatever strategy pull.twohead names', async () => {
  const repo = makeRepo(join(scratch(), 'shop'));
  repo.git('config', 'pull.twohead', 'ours');
  const landed = repo.commit({ 'landed.js': '' });
  const work = repoAt(join(scratch(), 'task'));
  repo.git('worktree', 'add', '-qb', 'task', work.path, 'HEAD~');
  work.commit({ 'own.js': '' });
  await mergeInto(work.path, landed, 'Merge', {});
  expect(work.filesAt('HEAD')).toEqual(['README.md', 'landed.js', 'own.js']);
});

it.each(['--cone cart', '--sparse-index --cone cart', '--no-cone /cart/'])(
  'lands and checks every file where the checkout is sparse (%s)',
  async (patterns) => {
    const world = await makeWorld(
      {
        'team-lead': story(on('prompt', [createTask('Add'), spawn('alice')], 'Started.')),
        alice: story(on('task_assignment', write('new/b.js', ''), complete(), 'Landed.')),
      },
      { files: { 'cart/a.js': '', 'till/a.js': '' } },
    );
    const { repo, api } = world;
    sh(repo.path, `git sparse-checkout set ${patterns}`);

    await world.run({ check: 'ls till/a.js && { git diff --quiet main || ls new/b.js; }' });
    expect(errors(await world.log('alice'))).toEqual([]);
    await api.call('merge.apply', { repo: repo.path, branch: BRANCH });
    expect(repo.git('ls-files', '-t')).toBe('H cart/a.js\nS new/b.js\nS till/a.js');
    expect(repo.git('status', '--porcelain')).toBe('');
  },
);

it('includes a change outside a sparse checkout, and drops no file that it leaves out', async () => {
  const { repo, start } = await makeWorld({}, { files: { 'cart/a.js': '', 'till/a.js': '' } });
  repo.git('sparse-checkout', 'set', 'cart');
  repo.write({ 'new/b.js': '' });
  await start({}, { includeChanges: true });
  expect(repo.filesAt(BRANCH)).toEqual(['cart/a.js', 'new/b.js', 'till/a.js']);
});

it('includes no edit that the user hides with skip-worktree', async () => {
  const { repo, start } = await makeWorld({});
  repo.git('update-index', '--skip-worktree', 'README.md');
  repo.write({ 'README.md': 'Private', 'b.js': '' });
  await start({}, { includeChanges: true });
  expect(repo.git('diff', '--name-only', 'main', BRANCH)).toBe('b.js');
});

it('lands a file whose line endings core.safecrlf objects to', async () => {
  const world = await makeWorld({
    'team-lead': story(on('prompt', [createTask('Add'), spawn('alice')], 'Started.')),
    alice: story(on('task_assignment', bash('echo one >a.js'), complete(), 'Landed.')),
  });
  sh(world.repo.path, 'git config core.autocrlf true; git config core.safecrlf true');
  await world.run({ check: 'echo passed >check.log' });
  expect(errors(await world.log('alice'))).toEqual([]);
  expect(world.repo.show(BRANCH, 'a.js')).toBe('one');
});

it('lands a file that shows markers on purpose, once its task says so in .gitattributes', async () => {
  const example = write('git.md', '<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n');
  const declare = write('.gitattributes', 'git.md conflict-marker-size=32\n');
  const world = await makeWorld({
    'team-lead': story(on('prompt', [createTask('Explain'), spawn('alice')], 'Started.')),
    alice: story(on('task_assignment', example, complete(), declare, complete(), 'Landed.')),
  });
  await world.run();
  expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('markers are left')]);
  expect(world.repo.filesAt(BRANCH)).toContain('git.md');
});

it('takes no file for work that was committed with other line endings than its attributes ask', async () => {
  const look = call('glob', { pattern: '*' });
  const world = await makeWorld(
    {
      'team-lead': story(
        on('prompt', look, [createTask('Add'), spawn('alice')], 'Started.'),
        on('whole team is idle', look, 'Done.'),
      ),
      alice: story(on('task_assignment', write('new.js', ''), complete(), 'Landed.')),
    },
    { files: { 'old.txt': 'one\r\n' } },
  );
  sh(world.repo.path, 'echo "*.txt text" >.gitattributes; git add .gitattributes; git commit -qmA');

  expect(await world.run({ check: 'touch check.log' })).toMatchObject({ unlanded: [] });
  expect(world.repo.git('diff', '--name-only', 'main', BRANCH)).toBe('new.js');
  expect(results(await world.log('team-lead')).at(-1).output).toContain('new.js');
});

it('does not suggest another name for the team where a branch is named kumiki', async () => {
  const { repo, start } = await makeWorld({});
  repo.git('branch', 'kumiki');
  await expect(start()).rejects.toThrow("kumiki is in the way of every team's: rename that branch");
});
