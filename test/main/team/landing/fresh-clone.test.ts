import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CheckoutHooks } from '../../../../src/main/git/read/hooks';
import { readSetupStamp } from '../../../../src/main/exec/setup';
import { openAndRecover } from '../../../../src/main/git/open';
import { changeOf } from '../../../../src/main/team/landing/change';
import { CheckWorktree } from '../../../../src/main/team/landing/check/worktree';
import { vetProtected } from '../../../../src/main/team/landing/gates/protected';
import { bash, complete, on, spawn, story } from '../../../support/model';
import { makeRepo } from '../../../support/repo';
import { scratch } from '../../../support/scratch';
import { errors, makeWorld } from '../../../support/team';
import { lead, owned } from '../../../support/team-scripts';
import { writeFiles } from '../../../support/tools';

function commitAll(repo, files = {}) {
  repo.write(files);
  repo.git('add', '-A');
  repo.git('commit', '-qm', 'Work');
  return repo.git('rev-parse', 'HEAD');
}

it.each([
  ['@prisma/client', { postinstall: 'node scripts/postinstall.js' }, false],
  ['.pnpm/gen@1.0.0/node_modules/gen', { install: 'node gen.js' }, false],
  ['esbuild', { postinstall: 'node install.js' }, true],
  ['bcrypt', { install: 'node-gyp-build' }, true],
  ['plain', { prepare: 'tsc' }, true],
])('an install of %s with %o is kept for new sources: %s', async (name, scripts, isWarm) => {
  const root = scratch();
  const repo = makeRepo(join(root, 'shop'), { 'package.json': '{}', 'schema.prisma': 'email' });
  const worktree = new CheckWorktree(await openAndRecover(repo.path), join(root, 'check-1'));
  const prepare = (commit) => worktree.prepare({ commit, setup: 'npm ci', copied: [] });
  const cold = await prepare(repo.git('rev-parse', 'HEAD'));
  writeFiles(worktree.path, { [`node_modules/${name}/package.json`]: JSON.stringify({ scripts }) });
  await cold.keep();
  expect(await prepare(commitAll(repo, { 'schema.prisma': 'mail' }))).toMatchObject({ isWarm });
});

it.each([
  ['package.json', false],
  ['api/pyproject.toml', false],
  ['requirements-dev.txt', false],
  ['src/a.js', true],
])('a member’s setup still counts after a change to %s: %s', async (path, counts) => {
  const root = scratch();
  const repo = makeRepo(join(root, 'shop'), { [path]: '1' });
  const worktree = join(root, 'bob');
  repo.git('worktree', 'add', '-q', '--detach', worktree);
  await (await readSetupStamp(worktree, 'install')).write();
  repo.git('-C', worktree, 'checkout', '-q', commitAll(repo, { [path]: '2' }));
  expect((await readSetupStamp(worktree, 'install')).says()).toBe(counts);
});

it.each([
  ['ROOT/team/alice/lib/util.js', true],
  ['ROOT/shop/lib/util.js', true],
  ['/usr/bin/env', false],
  ['README.md', false],
])('a link to %s is sent back: %s', async (target, isRefused) => {
  const root = scratch();
  const repo = makeRepo(join(root, 'shop'), { 'README.md': '' });
  const base = repo.git('rev-parse', 'HEAD');
  symlinkSync(target.replace('ROOT', root), join(repo.path, 'util.js'));
  const vetting = vetProtected(await changeOf(repo.path, base, { commit: commitAll(repo) }), {
    root: repo.path,
    gitHooks: new CheckoutHooks({ root: repo.path, commonDir: join(repo.path, '.git') }),
    claudeHome: join(root, 'claude'),
    worktree: join(root, 'team/alice'),
    rules: { allow: [], ask: [], deny: [] },
  });
  expect(await vetting.catch((error) => error.message)).toEqual(
    isRefused ? expect.stringContaining('util.js is a link to') : [],
  );
});

it('the check cannot read a file in its owner’s worktree', async () => {
  const work = bash('mkdir lib; echo true >lib/util.sh; echo ". \'$PWD/lib/util.sh\'" >app.sh');
  const world = await makeWorld(
    {
      'team-lead': lead(owned('work', 'alice'), spawn('alice')),
      alice: story(
        on('task_assignment', work, complete(), bash('echo true >app.sh'), complete(), 'Landed.'),
      ),
    },
    { files: { '.gitignore': 'lib\n', 'app.sh': '', 'check.sh': 'cat app.sh | sh' } },
  );
  await world.start({ mode: 'acceptEdits', check: 'sh check.sh' });
  expect(await world.finish()).toMatchObject({ status: 'finished' });
  expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('lib/util.sh')]);
});

it('names the deny rule that hides the lockfile from npm ci', async () => {
  const world = await makeWorld(
    {
      'team-lead': lead(owned('work', 'alice'), spawn('alice')),
      alice: story(on('task_assignment', bash('echo >a.js'), complete(), 'Done.')),
    },
    {
      files: {
        'package.json': '{}',
        'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: { '': {} } }),
        '.kumiki.json': JSON.stringify({ permissions: { deny: ['Read(package-lock.json)'] } }),
      },
    },
  );
  await world.start({ mode: 'acceptEdits', setup: 'npm ci', check: 'true' });
  const { payload } = await world.asked('broken_check');
  expect(payload.blocked.why).toContain('Read(package-lock.json) covers package-lock.json');
});
