import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  bash,
  call,
  complete,
  createTask,
  hold,
  meeting,
  on,
  spawn,
  story,
  write,
} from '../../../support/model';
import { BRANCH, errors, letters, makeWorld, results } from '../../../support/team';
import { lead, owned, worker, writesItsFile } from '../../../support/team-scripts';

describe('landing', () => {
  it('lands a diamond, and each task starts from its blockers’ code and notes', async () => {
    const together = meeting(2);
    const world = await makeWorld({
      'team-lead': lead(
        createTask('top'),
        createTask('left', { blockedBy: ['1'] }),
        createTask('right', { blockedBy: [1] }),
        createTask('bottom', { blockedBy: ['#2', '3'] }),
        spawn('alice'),
        spawn('bob'),
      ),
      '*': story(
        on(
          'task_assignment',
          ({ task }) => {
            const look = bash(`ls *.txt > ${task.subject}.saw; touch ${task.subject}.txt`);
            return ['left', 'right'].includes(task.subject) ? together(look) : look;
          },
          ({ task }) => complete(`Note of ${task.subject}`),
          'Landed.',
        ),
      ),
    });
    world.repo.write({ 'README.md': 'Edited\n', 'draft.txt': 'Mine\n' });
    const before = world.repo.git('status', '--porcelain=v2', '--branch');

    const result = await world.run();

    expect(result).toMatchObject({ status: 'finished', summary: 'All done.', unlanded: [] });
    expect(world.repo.show(BRANCH, 'left.saw')).toBe('top.txt');
    expect(world.repo.show(BRANCH, 'bottom.saw')).toBe('left.txt\nright.txt\ntop.txt');
    expect(result.tasks[1].owner).not.toBe(result.tasks[2].owner);
    const last = letters(await world.log(result.tasks[3].owner), 'task_assignment').at(-1);
    expect(last.text).toMatch(/#2 left: Note of left\n- #3 right: Note of right/);
    expect(world.repo.git('status', '--porcelain=v2', '--branch')).toBe(before);
  });

  it('returns a conflict, then leftover markers, to the owner', async () => {
    const together = meeting(2);
    const script = story(
      on(
        'task_assignment',
        ({ member }) => write('README.md', `${member}\n`),
        together(complete()),
        (turn) => (turn.results[0].isError ? complete() : 'Landed.'),
        write('README.md', 'alice and bob\n'),
        complete(),
        'Landed.',
      ),
    );
    const world = await makeWorld({
      'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
      '*': (turn) => (turn.results[0]?.text.includes('has landed on') ? 'Landed.' : script),
    });

    expect((await world.run()).status).toBe('finished');

    const logs = await Promise.all(['alice', 'bob'].map(world.log));
    expect(logs.flatMap(errors)).toEqual([
      expect.stringContaining('Merge conflict with work that has landed, in README.md'),
      expect.stringContaining('Conflict markers are left in README.md'),
    ]);
    expect(logs.flatMap(errors)[0]).toMatch(/- #\d [ab] [^]*README.md, line 1:\n<{7}/);
    expect(world.repo.show(BRANCH, 'README.md')).toBe('alice and bob');
  });

  it('returns a failed check to the owner, and lands none of the check’s litter', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on(
          'task_assignment',
          write('bug', ''),
          complete(),
          bash('mv bug fix'),
          complete(),
          'Landed.',
        ),
      ),
    });
    const result = await world.run({
      check: 'touch litter; test ! -e bug || { echo a bug; exit 1; }',
    });

    expect(result.status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringMatching(/The check failed[^]*a bug/),
    ]);
    expect((await world.call('activity.read', {})).events).toContainEqual(
      expect.objectContaining({
        text: expect.stringMatching(/^did not land: The check failed: touch .* \(a bug\)$/),
      }),
    );
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'fix']);
  });

  it('checks side by side, and lets no failing work into another’s result', async () => {
    const names = ['a', 'b', 'c', 'd'];
    const world = await makeWorld({
      'team-lead': lead(...names.flatMap((name) => [owned(name, name), spawn(name)])),
      b: story(
        on(
          'task_assignment',
          write('bug', ''),
          complete(),
          call('TaskUpdate', { taskId: 2, status: 'deleted' }),
          'Gave up.',
        ),
      ),
      '*': worker,
    });
    // No check ends before all four have begun.
    const shared = await world.sharedFolder();
    const gate = join(shared, 'gate');
    const check = `mkdir -p '${gate}'; touch '${gate}'/$KUMIKI_AGENT
      until [ $(ls '${gate}' | wc -l) = 4 ]; do sleep 0.05; done
      test ! -e bug && git rev-parse HEAD >> '${shared}/passed'`;

    const result = await world.run({ check });

    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'c.txt', 'd.txt']);
    expect(result.unlanded).toEqual(['kumiki/shop/task-2']);
    const passed = readFileSync(join(shared, 'passed'), 'utf8');
    for (const task of result.tasks) expect(passed).toContain(task.metadata.kumiki.landing.to);
    for (const name of ['a', 'c', 'd']) expect(errors(await world.log(name))).toEqual([]);
  });

  it('asks the user about a check that also fails without the task, and takes a new one', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: worker,
    });
    await world.start({ check: 'echo no such tool; exit 127' });
    expect((await world.asked('broken_check')).payload.output).toContain('no such tool');

    await world.call('team.configure', { options: { check: 'test -e a.txt' } });

    expect((await world.finish()).status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([]);
    expect(await world.call('request.list')).toEqual([]);
  });

  it('ends a check that runs out of time', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: worker,
    });
    const check = 'test ! -e a.txt || sleep 600';
    await world.start({ check, checkTimeoutSeconds: 3 });
    expect((await world.finish()).status).toBe('stalled');
    expect(errors(await world.log('alice'))[0]).toContain('timed out after 3 seconds');
  });

  it.each([
    ['checked out', [], ['switch', '-q', 'main']],
    [
      'in a rebase, which would drop the work',
      [['-c', 'sequence.editor=echo break >', 'rebase', '-q', '--interactive', 'HEAD']],
      ['rebase', '--abort'],
    ],
  ])('waits, and says why, while the team branch is %s', async (_state, begin, end) => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(on('task_assignment', writesItsFile, held.before(complete()), 'Landed.')),
    });
    await world.start();
    await held.reached;
    world.repo.git('switch', '-q', BRANCH);
    for (const command of begin) world.repo.git(...command);
    held.release();

    const progress = async () => (await world.call('task.get', { id: '1' })).metadata.kumiki;
    await expect.poll(async () => (await progress()).waitsFor).toContain('is checked out in');
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md']);
    world.repo.git(...end);
    world.repo.git('switch', '-q', 'main');
    expect((await world.finish()).status).toBe('finished');
    expect(world.repo.filesAt(BRANCH)).toContain('a.txt');
  });

  it('holds a running task for a new blocker, which its owner does first if nobody else can', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), createTask('b'), spawn('alice')),
      alice: story(
        on('task_assignment', (turn) => held.before(writesItsFile(turn)), complete(), 'Over.'),
      ),
    });
    await world.start();
    await held.reached;
    await world.call('task.edit', { edits: [{ op: 'link', id: '1', after: '2' }] });
    held.release();

    expect((await world.finish()).status).toBe('finished');
    expect(
      letters(await world.log('alice'), 'task_assignment').map(({ taskId }) => taskId),
    ).toEqual(['1', '2', '1']);
  });

  it('sends a review’s line comments back, and lands what the user approves', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on(
          'task_assignment',
          write('a', 'teh\n'),
          complete(),
          write('a', 'the\n'),
          complete(),
          'Landed.',
        ),
      ),
    });
    await world.start({ review: true });
    const comments = [{ path: 'a', line: 1, side: 'new', text: 'A typo.' }];
    await world.answer('review', { approve: false, comments });
    await world.answer('review', { approve: true });

    expect((await world.finish()).status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([expect.stringContaining('a:1: A typo.')]);
    expect(world.repo.show(BRANCH, 'a')).toBe('the');
  });

  it('completes a task with no change by its note, and lets only the owner complete', async () => {
    const world = await makeWorld({
      'team-lead': lead(
        createTask('a'),
        call('TaskUpdate', { taskId: '1', status: 'completed' }),
        spawn('alice'),
      ),
      alice: story(on('task_assignment', complete('Nothing to fix.'), 'Over.')),
    });
    const { tasks } = await world.run({ check: 'false' });

    expect(tasks[0]).toMatchObject({
      status: 'completed',
      owner: 'alice',
      metadata: { kumiki: { note: 'Nothing to fix.' } },
    });
    expect(errors(await world.log('team-lead'))).toEqual([
      expect.stringContaining('Only its owner'),
    ]);
    expect(world.repo.git('rev-parse', BRANCH)).toBe(world.repo.git('rev-parse', 'main'));
  });

  it('runs none of the repository’s hooks, signs nothing, and needs no identity', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: worker,
    });
    const ran = join(world.root, 'ran');
    for (const hook of ['pre-commit', 'post-checkout', 'post-commit']) {
      writeFileSync(
        join(world.repo.path, '.git/hooks', hook),
        `#!/bin/sh\ntouch '${ran}'\nexit 1\n`,
        { mode: 0o755 },
      );
    }
    for (const setting of [
      ['commit.gpgSign', 'true'],
      ['user.name', ''],
      ['user.email', ''],
    ]) {
      world.repo.git('config', ...setting);
    }

    expect((await world.run()).status).toBe('finished');
    expect(existsSync(ran)).toBe(false);
    expect(world.repo.git('log', '-1', '--format=%an %G?', BRANCH)).toBe('Kumiki N');
  });

  it('never commits to a branch of the user’s that a teammate has switched to', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on(
          'task_assignment',
          bash('git switch -q mine; touch a'),
          complete(),
          bash('git switch -q -'),
          complete(),
          'Landed.',
        ),
      ),
    });
    world.repo.git('branch', 'mine');

    expect((await world.run()).status).toBe('finished');
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringContaining('not on kumiki/shop/task-1'),
    ]);
    expect(world.repo.filesAt('mine')).toEqual(['README.md']);
    expect(world.repo.filesAt(BRANCH)).toContain('a');
  });

  it('refuses a folder that is a repository of its own, whose files would not land', async () => {
    const scaffold = bash(
      'git init -q app; touch app/main.js; git -C app add .; git -C app commit -qm Start',
    );
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on(
          'task_assignment',
          scaffold,
          complete(),
          bash('git rm -q --cached app; rm -rf app/.git'),
          complete(),
          'Landed.',
        ),
      ),
    });
    await world.run();
    expect(errors(await world.log('alice'))).toEqual([
      expect.stringContaining('without its files: app'),
    ]);
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'app/main.js']);
  });

  it('lands for the user by the same road, during a run and after it', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
      alice: story(on('task_assignment', writesItsFile, held.before('Never said.'))),
      bob: story(on('task_assignment', write('bug', ''), 'I give up.')),
    });
    await world.start({ check: 'test ! -e bug' });
    await held.reached;
    expect(await world.call('task.done', { id: '1' })).toMatchObject({
      status: 'completed',
      owner: 'alice',
    });
    expect((await world.finish()).status).toBe('stalled');

    await expect(world.call('task.done', { id: '2' })).rejects.toThrow('The check failed');
    await world.call('team.configure', { options: { check: '' } });
    await world.call('task.done', { id: '2' });
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'bug']);
  });

  it('lands the base’s new commits, and hands a conflict with them to a teammate', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on('Merge main', bash('cat a.txt'), write('a.txt', 'both\n'), complete(), 'Merged.'),
        on('task_assignment', writesItsFile, complete(), 'Landed.'),
      ),
    });
    await world.run();
    world.repo.commit({ 'news.txt': 'news\n' });
    expect((await world.call('team.mergeBase')).status).toBe('completed');
    await expect(world.call('team.mergeBase')).rejects.toThrow('already holds all of main');

    world.repo.commit({ 'a.txt': 'mine\n' });
    expect((await world.call('team.mergeBase')).status).toBe('pending');
    expect((await world.resume()).status).toBe('finished');
    expect(results(await world.log('alice')).at(-3).output).toContain('<<<<<<<');
    expect(world.repo.show(BRANCH, 'a.txt')).toBe('both');
    expect(world.repo.git('rev-list', `${BRANCH}..main`)).toBe('');
  });
});
