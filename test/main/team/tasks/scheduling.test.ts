import { describe, expect, it } from 'vitest';
import { call, complete, createTask, hold, on, spawn, story, write } from '../../../support/model';
import { BRANCH, errors, letters, makeWorld, results, TEAM } from '../../../support/team';
import { lead, owned, told, worker, writesItsFile } from '../../../support/team-scripts';

const assigned = async (world, name) =>
  letters(await world.log(name), 'task_assignment').map(({ taskId }) => taskId);

describe('the scheduler', () => {
  it('keeps unowned tasks from a reader while the team has a writer', async () => {
    const world = await makeWorld({
      'team-lead': lead(
        createTask('a'),
        owned('look', 'reader', { blockedBy: ['1'] }),
        spawn('reader', { readOnly: true }),
        spawn('alice'),
      ),
      alice: worker,
      reader: story(
        on(
          'task_assignment',
          [call('read', { file_path: 'a.txt' }), write('b', '')],
          complete(),
          'Read.',
        ),
      ),
    });
    expect((await world.run()).tasks.map(({ owner }) => owner)).toEqual(['alice', 'reader']);
    expect(results(await world.log('reader')).slice(0, 2)).toMatchObject([
      { isError: false, output: expect.stringContaining('a') },
      { isError: true },
    ]);
  });

  it('wakes the lead once, when the whole team is idle, with every teammate’s last words', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), createTask('b', { blockedBy: ['1'] }), spawn('alice')),
      alice: worker,
    });
    await world.run();
    expect(world.server.requests.filter(({ member }) => member === 'team-lead')).toHaveLength(3);
    expect(
      (await told(world, 'team-lead')).match(/alice is idle.\n\nCompleted #\d: Noted./g),
    ).toHaveLength(2);
  });

  it('reminds a teammate once, then tells the lead, and ends with the reason', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), owned('b', 'nobody'), spawn('alice')),
      alice: story(on('task_assignment', writesItsFile, 'Bye.')),
    });
    const result = await world.run();

    expect(result).toMatchObject({ status: 'stalled', unlanded: ['kumiki/shop/task-1'] });
    expect(result.reason).toMatch(/#1: alice stopped without completing it.*#2: owned by nobody/);
    expect((await told(world, 'alice')).match(/Reminder/g)).toHaveLength(1);
    expect(await told(world, 'team-lead')).toContain('task #1 unfinished');
    expect(world.repo.filesAt('kumiki/shop/task-1')).toContain('a.txt');
  });

  it('gives a reassigned task’s work to its next owner, and interrupts the last', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(owned('a', 'alice'), spawn('alice'), spawn('bob')),
      alice: story(on('task_assignment', write('half', ''), held.before(complete()))),
      bob: worker,
    });
    await world.start();
    await held.reached;
    await world.call('task.edit', { edits: [{ op: 'update', id: '1', owner: 'bob' }] });

    expect((await world.finish()).tasks[0]).toMatchObject({ status: 'completed', owner: 'bob' });
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'half']);
    expect(await told(world, 'bob')).toContain('earlier work on this task');
  });

  it('carries work done outside a task into the next, and keeps what is left on a branch', async () => {
    const world = await makeWorld({
      'team-lead': lead(spawn('alice')),
      alice: story(
        on('prompt', write('early', ''), createTask('a'), 'Ready.'),
        on('task_assignment', (turn) => [complete()(turn), write('late', '')], 'Over.'),
      ),
    });
    const { unlanded } = await world.run();

    expect(await told(world, 'alice')).toContain('carried into this one');
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'early']);
    expect(unlanded).toEqual(['kumiki/shop/unlanded-alice']);
    expect(world.repo.filesAt(unlanded[0])).toContain('late');
  });

  it('runs a graph that the user drew, with no lead, only after Start', async () => {
    const world = await makeWorld({ '*': worker }, { wakeTeams: true });
    await world.api.call('team.create', {
      name: TEAM,
      repo: world.repo.path,
      draft: true,
    });
    await world.call('task.edit', { edits: [{ op: 'create', subject: 'a' }] });
    await world.call('member.add', { name: '実装', role: 'developer', prompt: '' });
    expect(world.server.requests).toEqual([]);

    await world.call('team.start');
    expect((await world.finish()).status).toBe('finished');

    await world.call('task.edit', { edits: [{ op: 'create', subject: 'b' }] });
    await world.finish();
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'b.txt']);
  });

  it('lets the lead draft, and starts no teammate until the user does', async () => {
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: worker,
    });
    expect((await world.run({}, { draft: true })).status).toBe('drafted');
    expect(await world.log('alice')).toEqual([]);
    await world.call('team.start');
    expect((await world.finish()).status).toBe('finished');
  });

  it('finishes one task before a second that a script claimed for the same teammate', async () => {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(owned('a', 'later'), owned('b', 'Alice'), spawn('alice')),
      alice: story(
        on('task_assignment', writesItsFile, (turn) => held.before(complete()(turn)), 'Landed.'),
      ),
    });
    await world.start();
    await held.reached;
    await world.call('task.edit', { edits: [{ op: 'update', id: '1', owner: null }] });
    await world.call('task.claim', { as: 'alice' });
    held.release();

    await world.finish();
    expect(await assigned(world, 'alice')).toEqual(['2', '1']);
    expect(errors(await world.log('alice'))).toEqual([]);
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'b.txt']);
  });

  it('hands a task back, with its work, after a prerequisite that its owner found', async () => {
    const needsFirst = [
      write('half', ''),
      createTask('first'),
      call('TaskUpdate', { taskId: '1', addBlockedBy: ['2'] }),
    ];
    const world = await makeWorld({
      'team-lead': lead(createTask('a'), spawn('alice')),
      alice: story(
        on(/yours: (first|a[^]*earlier work)/, writesItsFile, complete(), 'Landed.'),
        on('task_assignment', needsFirst, 'It must wait.'),
      ),
    });
    expect((await world.run()).status).toBe('finished');
    expect(await assigned(world, 'alice')).toEqual(['1', '2', '1']);
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'first.txt', 'half']);
  });

  it('lets no reader complete what a writer began, and says when a file will not land', async () => {
    const world = await makeWorld(
      {
        'team-lead': lead(createTask('a'), spawn('reader', { readOnly: true }), spawn('alice')),
        alice: story(
          on(
            'task_assignment',
            [write('half', ''), write('lib/a.js', '')],
            call('AskUser', { question: 'So?' }),
          ),
        ),
        reader: story(on('task_assignment', complete())),
      },
      { files: { '.gitignore': 'lib/\n' } },
    );
    await world.start();
    await world.asked('question');
    await world.call('member.stop', { member: 'alice' });

    expect(await world.finish()).toMatchObject({
      status: 'stalled',
      unlanded: ['kumiki/shop/task-1'],
    });
    const warned = results(await world.log('alice')).map(({ output }) =>
      output.includes('will not land'),
    );
    expect(warned.slice(0, 2)).toEqual([false, true]);
  });

  it('refuses a teammate past the cap, a name twice, and a name that is a path', async () => {
    const world = await makeWorld({
      'team-lead': lead(spawn('a'), spawn('A'), spawn('../x'), spawn('b'), spawn('c')),
    });
    await world.run({ teammates: 2 });
    expect(errors(await world.log('team-lead'))).toEqual([
      expect.stringContaining('The name a is taken'),
      expect.stringContaining('cannot be a name'),
      expect.stringContaining('cap of 2'),
    ]);
  });
});
