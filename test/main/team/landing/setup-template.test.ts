import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { holdsOwnPath } from '../../../../src/main/team/landing/check/setup-copy';
import { installsOnlyPackages } from '../../../../src/main/team/landing/check/setup-inputs';
import { bash, complete, createTask, hold, on, spawn, story, write } from '../../../support/model';
import { repoAt } from '../../../support/repo';
import { scratch } from '../../../support/scratch';
import { errors, makeWorld, TEAM } from '../../../support/team';

test.each([
  ['npm ci', {}, true],
  ['cd web && npm install --no-audit', { prepare: 'husky' }, true],
  ['corepack enable && yarn --immutable', { test: 'anything $AT all' }, true],
  ['yarn build', {}, false],
  ['npm ci && createdb "test_$KUMIKI_PORT"', {}, false],
  ['npm ci --cache=$TMPDIR', {}, false],
  ['npm ci', { postinstall: 'node make-database.js' }, false],
  ['npm ci', { postinstall: 'echo $KUMIKI_PORT > .port' }, false],
  ['python -m venv .venv && .venv/bin/pip install -r requirements.txt', {}, false],
  ['./setup.sh', {}, false],
])('whether %s with the scripts %j may be copied: %s', async (setup, scripts, expected) => {
  const tree = {
    files: new Map([['package.json', {}]]),
    read: () => [JSON.stringify({ scripts })],
  };
  expect(await installsOnlyPackages(setup, () => tree)).toBe(expected);
});

test('what names its worktree, or links out of it, cannot be moved', async () => {
  const path = join(scratch(), '.checks/check-0');
  repoAt(path).write({ 'plain/a/cli.js': 'run()', 'built/Makefile': `dir = ${path}/built` });
  const links = { inside: '../plain/a/cli.js', absolute: join(path, 'plain'), outside: '../../x' };
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(join(path, name));
    symlinkSync(target, join(path, name, 'link'));
  }
  expect(await holdsOwnPath(path, ['plain', 'inside'])).toBe(false);
  for (const name of ['built', 'absolute', 'outside']) {
    expect(await holdsOwnPath(path, ['plain', name]), name).toBe(true);
  }
});

test('setup runs once, while the lead plans, and each worktree gets files of its own', async () => {
  const planning = hold();
  const files = {
    '.gitignore': 'node_modules\npackage-lock.json\n',
    'package.json': JSON.stringify({ name: 'shop', dependencies: { vat: './vat.tgz' } }),
  };
  const teammate = story(
    on(
      'task_assignment',
      bash('echo changed > node_modules/vat/index.js'),
      ({ member }) => write(`${member}.txt`, 'done'),
      complete(),
    ),
  );
  const tasks = ['alice', 'bob'].flatMap((name) => [
    spawn(name),
    createTask(name, { owner: name }),
  ]);
  const world = await makeWorld(
    { 'team-lead': story(on('prompt', planning.before(tasks), 'Started.')), '*': teammate },
    { files },
  );
  repoAt(world.root).write({
    'package/package.json': '{ "name": "vat", "version": "1.0.0" }',
    'package/index.js': 'exports.rate = 0.1;\n',
  });
  execFileSync('tar', ['-czf', join(world.repo.path, 'vat.tgz'), '-C', world.root, 'package']);
  world.repo.commit({});
  const installed = (name) =>
    join(world.home.worktreesDir(TEAM), name, 'node_modules/vat/index.js');

  const running = world.start({
    setup: 'npm install --offline --no-audit',
    check: 'grep -q 0.1 node_modules/vat/index.js',
  });
  await vi.waitUntil(() => existsSync(installed('.checks/check-0')), { timeout: 120_000 });
  planning.release();
  await running;
  const { tasks: ended } = await world.finish();

  expect(ended).toMatchObject([{ status: 'completed' }, { status: 'completed' }]);
  expect(errors(await world.log('alice'))).toEqual([]);
  const times = ['.checks/check-0', '.checks/check-1'].map((name) =>
    statSync(installed(name), { bigint: true }),
  );
  // A copy keeps the time at which the one install wrote it.
  expect(times[1].mtimeNs).toBe(times[0].mtimeNs);
  expect(readFileSync(installed('.checks/check-0'), 'utf8')).toContain('0.1');
  expect(readFileSync(installed('alice'), 'utf8')).toBe('changed\n');
  const events = readFileSync(world.store.events.path, 'utf8');
  expect(events.match(/Copied the result of setup/g)).toHaveLength(2);
  expect(events).not.toContain('Setup ran');
});
