import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openAndRecover } from '../../../../src/main/git/open';
import { CheckWorktree } from '../../../../src/main/team/landing/check/worktree';
import {
  bash,
  complete,
  createTask,
  hold,
  meeting,
  on,
  spawn,
  story,
  write,
} from '../../../support/model';
import { makeRepo, repoAt } from '../../../support/repo';
import { scratch } from '../../../support/scratch';
import { BRANCH, errors, makeWorld, results } from '../../../support/team';
import { lead, owned, told, writesItsFile } from '../../../support/team-scripts';

const BOXED = { mode: 'acceptEdits' };
const solo = (steps, files) =>
  makeWorld(
    {
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', ...steps, 'Over.')),
    },
    { files },
  );

describe('a check’s worktree', () => {
  it('keeps what setup made, and nothing that a check did', async () => {
    const root = scratch();
    const user = makeRepo(join(root, 'shop'), {
      '.gitignore': 'node_modules\ndist\n.env\n',
      '.worktreeinclude': '.env\n',
      'package-lock.json': '1',
      'old/a.js': '1',
    });
    user.write({ '.env': 'one' });
    const repo = await openAndRecover(user.path);
    const path = join(root, 'check-1');
    const inside = repoAt(path);
    const isWarm = async () => {
      const contents = { commit: user.git('rev-parse', 'HEAD'), setup: 'npm ci', copied: [] };
      const prepared = await new CheckWorktree(repo, path).prepare(contents);
      if (!prepared.isWarm) {
        expect(existsSync(join(path, 'node_modules'))).toBe(false);
        inside.write({ 'node_modules/x/index.js': 'x' });
        await prepared.keep();
      }
      return prepared.isWarm;
    };
    expect(await isWarm()).toBe(false);

    inside.write({
      'dist/a.js': '',
      'node_modules/.cache/a': '',
      'package-lock.json': '',
      '組 *': '',
    });
    user.git('mv', 'old', 'new');
    user.commit({});
    expect(await isWarm()).toBe(true);
    expect(inside.git('ls-files', '--others', '--modified')).toBe('.env\nnode_modules/x/index.js');
    expect(existsSync(join(path, 'new/a.js'))).toBe(true);
    expect(['old', 'dist'].filter((name) => existsSync(join(path, name)))).toEqual([]);

    for (const spoil of [
      () => inside.write({ 'node_modules/x/index.js': 'patched' }),
      () => inside.git('clean', '-fdxq', 'node_modules'),
      () => user.commit({ 'package-lock.json': '2' }),
      () => user.write({ '.env': 'three' }),
      () => writeFileSync(join(repo.commonDir, 'worktrees/check-1/index.lock'), ''),
    ]) {
      spoil();
      expect(await isWarm()).toBe(false);
    }
    expect(await isWarm()).toBe(true);
    expect(readFileSync(join(path, '.env'), 'utf8')).toBe('three');
  });

  it('lacks the owner’s ignored files, which are named, and goes with the team', async () => {
    const world = await solo(
      [
        bash('mkdir -p src/lib; echo true >src/lib/util.sh; echo ". ./src/lib/util.sh" >app.sh'),
        complete(),
        bash('echo /lib/ >.gitignore'),
        complete(),
      ],
      { '.gitignore': 'lib/\n', 'app.sh': 'true\n' },
    );
    await world.run({ ...BOXED, check: 'sh app.sh' });

    const log = await world.log('alice');
    expect(errors(log)).toEqual([expect.stringMatching(/do not land.*: src\/lib\/util.sh\./)]);
    expect(results(log).at(-1).output).toContain('The check passed on that commit: sh app.sh');
    expect(world.repo.filesAt(BRANCH)).toContain('src/lib/util.sh');

    expect(world.repo.git('worktree', 'list')).toContain('check-1');
    const listed = await world.api.call('worktree.list', { repo: world.repo.path });
    expect(listed.filter(({ path }) => path.includes('check-1'))).toEqual([]);
    await world.call('team.delete');
    expect(world.repo.git('worktree', 'list')).not.toContain('check-1');
    expect(existsSync(world.home.worktreesDir('shop'))).toBe(false);
  });

  it('reports a setup that fails on the task’s sources as setup', async () => {
    const world = await solo([bash('mv a.txt b.txt'), complete()], {
      '.gitignore': 'gen\n',
      'a.txt': 'a',
    });
    await world.run({ ...BOXED, setup: 'cp a.txt gen', check: 'test -e gen' });
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringContaining('Setup failed, so the check could not run: cp a.txt gen'),
    ]);
  });
});

describe('checks that can meet', () => {
  const pair = () => {
    const together = meeting(2);
    return makeWorld({
      'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
      '*': story(on('task_assignment', writesItsFile, together(complete()), 'Landed.')),
    });
  };

  it('run again alone before anyone is blamed', async () => {
    const world = await pair();
    // The first holds the port until the second has run into it.
    const check = `cd '${world.root}'; mkdir port || { touch met; exit 1; }
      until test -e met; do sleep 0.05; done; rmdir port`;
    // With no sandbox, checks share the machine's network.
    expect((await world.run({ check, mode: 'bypassPermissions' })).status).toBe('finished');
    expect((await Promise.all(['alice', 'bob'].map(world.log))).flatMap(errors)).toEqual([]);
  });

  it('take turns in one warm worktree once a port is granted, though settings hold the default', async () => {
    const world = await pair();
    await world.home.writeSettings(await world.home.readSettings());
    const setup =
      'mkdir node_modules; echo "*" >node_modules/.gitignore; echo $RANDOM$RANDOM >node_modules/id';
    const check =
      'sleep 0.5; test ! -e built && touch built && echo $KUMIKI_AGENT $(cat node_modules/id)';
    const { tasks } = await world.run({ ...BOXED, setup, check, grants: { ports: [5432] } });
    const [first, second] = tasks.map(({ metadata }) => metadata.kumiki.check.output);
    expect(first).toMatch(/^check-1 \d+\n$/);
    expect(second).toBe(first);
  });
});

it('has the user review a task that fails the check as it stood, and names its tests', async () => {
  const manifest = (test, more = {}) => JSON.stringify({ scripts: { test }, ...more });
  const world = await solo(
    [
      write('package.json', manifest('true')),
      bash('echo broken >sum.txt'),
      complete(),
      write('package.json', manifest('sh test/all.sh', { dependencies: {} })),
      bash('rm test/sum.test.sh'),
      complete(),
    ],
    {
      'package.json': manifest('sh test/all.sh'),
      'test/all.sh': 'for t in $(find test -name "*.test.sh"); do sh $t || exit 1; done',
      'test/sum.test.sh': 'grep right sum.txt || { echo wrong sum; exit 1; }',
      'sum.txt': 'right',
    },
  );
  await world.start({ ...BOXED, check: 'npm test' });

  expect((await world.asked('review')).payload).toMatchObject({
    reasons: [expect.stringContaining('changes what the check runs (package.json)')],
    failure: { output: expect.stringContaining('wrong sum') },
  });
  await world.answer('review', { approve: false, feedback: 'Leave the script.' });
  expect((await world.asked('review')).payload.reasons).toEqual([
    expect.stringContaining('This task removes tests (test/sum.test.sh), and'),
  ]);
  await world.answer('review', { approve: true });

  const { status, tasks } = await world.finish();
  const marks = [{ kind: 'test-deleted', path: 'test/sum.test.sh' }];
  expect(status).toBe('finished');
  expect(tasks[0].metadata.kumiki.marks).toEqual(marks);
  const preview = await world.api.call('merge.preview', { repo: world.repo.path, branch: BRANCH });
  expect(preview.tasks[0].marks).toEqual(marks);
});

describe('an ignored file that the check lacks', () => {
  it('is offered, and then copied for the check and the teammates, and never lands', async () => {
    const world = await solo([write('a', ''), (turn) => [complete()(turn), bash('cat .env')]], {
      '.gitignore': '.env\n',
    });
    world.repo.write({ '.env': 'URL=here\n' });
    await world.start({ ...BOXED, check: 'grep -qs URL .e*' });
    expect((await world.asked('broken_check')).payload.copy).toEqual(['.env']);
    await world.answer('broken_check', { approve: true, accept: true });

    expect((await world.finish()).status).toBe('finished');
    expect(results(await world.log('alice')).at(-1).output).toContain('URL=here');
    expect(world.repo.filesAt(BRANCH)).toEqual(['.gitignore', 'a']);
    const input = { repo: world.repo.path, branch: BRANCH };
    expect((await world.api.call('merge.check', input)).passed).toBe(true);
  });

  it('is offered if the task is the first to need it, unless a Read rule denies it', async () => {
    const world = await solo([write('run.sh', 'cat .env db.json\n'), complete()], {
      '.gitignore': '.env\ndb.json\n',
      '.kumiki.json': JSON.stringify({ permissions: { deny: ['Read(.env)'] } }),
      'run.sh': 'true\n',
    });
    world.repo.write({ '.env': 'URL=secret\n', 'db.json': '{}' });
    await world.start({ ...BOXED, check: 'sh run.sh' });
    expect((await world.asked('broken_check')).payload).toMatchObject({
      copy: ['db.json'],
      onlyWithTask: true,
    });
    await world.answer('broken_check', { approve: true, accept: true });

    expect((await world.finish()).status).toBe('stalled');
    expect(JSON.stringify(await world.log('alice'))).not.toContain('URL=secret');
  });
});

it('holds setup back while a lockfile has conflict markers', async () => {
  const held = hold();
  const world = await makeWorld(
    {
      'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
      alice: story(
        on(
          'task_assignment',
          write('yarn.lock', 'a\n'),
          held.before(complete()),
          bash('cat installed'),
          write('yarn.lock', 'both\n'),
          bash('cat installed'),
          complete(),
          'Landed.',
        ),
      ),
      bob: story(on('task_assignment', write('yarn.lock', 'b\n'), complete(), 'Landed.')),
    },
    { files: { '.gitignore': 'installed\n', 'yarn.lock': 'base\n' } },
  );
  await world.start({ ...BOXED, setup: 'cat yarn.lock >installed' });
  await held.reached;
  await expect.poll(async () => (await world.store.tasks.get('2')).status).toBe('completed');
  held.release();

  expect((await world.finish()).status).toBe('finished');
  const [, , during, , after, landed] = results(await world.log('alice')).map(
    ({ output }) => output,
  );
  expect(during).not.toContain('<<<<<<<');
  expect(after).toContain('both');
  expect(landed).toContain('It is unchecked');
  expect(await told(world, 'alice')).toContain('conflict markers in yarn.lock');
});
