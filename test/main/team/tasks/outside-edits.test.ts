import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { complete, createTask, hold, on, spawn, story, write } from '../../../support/model';
import { BRANCH, makeWorld } from '../../../support/team';
import { lead, owned, told, worker, writesItsFile } from '../../../support/team-scripts';

const taskFile = (world, id) => join(world.store.tasks.dir, `${id}.json`);
const callsBy = (world, name) => world.server.requests.filter(({ member }) => member === name);
const notices = async (world) =>
  (await world.call('activity.read')).events.map(({ text }) => text).join('\n');

/** Alice has written her task's file, and the run is stopped while the model thinks. */
async function stoppedInMidTask(next) {
  const held = hold();
  const world = await makeWorld({
    'team-lead': lead(owned('a', 'alice'), spawn('alice'), spawn('bob')),
    alice: story(on('task_assignment', writesItsFile, held.before(next), 'Over.')),
    bob: worker,
  });
  await world.start();
  await held.reached;
  await world.call('team.stop');
  held.release();
  return world;
}

describe('between two runs', () => {
  it('says why a task that a script wrote cannot start', async () => {
    const world = await makeWorld({ 'team-lead': lead(spawn('alice')), alice: worker });
    await world.run();
    const put = (id, more) =>
      writeFileSync(taskFile(world, id), JSON.stringify({ id, subject: id, ...more }));
    put('1', { status: 'in_progress' });
    put('2', { status: 'pending', owner: 'team-lead' });

    expect((await world.resume()).reason).toBe(
      '#1: in progress with no owner, so set it back to pending. #2: owned by the lead, who takes no tasks.',
    );
  });

  it('ends the turn of a teammate whose task was given away, with no model call', async () => {
    const world = await stoppedInMidTask(write('stray', ''));
    const calls = callsBy(world, 'alice').length;
    await world.call('task.edit', { edits: [{ op: 'update', id: '1', owner: 'bob' }] });

    expect(await world.resume()).toMatchObject({ status: 'finished', unlanded: [] });
    expect(callsBy(world, 'alice')).toHaveLength(calls);
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt']);
  });

  it('tells a teammate in mid-turn that its task is gone, although its worktree is too', async () => {
    const world = await stoppedInMidTask('Over.');
    rmSync((await world.state('alice')).worktree, { recursive: true });
    await world.call('task.edit', { edits: [{ op: 'delete', id: '1' }] });
    await world.resume();
    expect(await told(world, 'alice')).toContain('Task #1 is no longer yours');
  });

  it('tells a teammate in mid-turn that the user has landed its task', async () => {
    const world = await stoppedInMidTask('Over.');
    await world.call('task.done', { id: '1' });
    await world.resume();
    expect(await told(world, 'alice')).toContain('The user has landed your task #1');
  });

  it('lands a task once if the user asks twice at once', async () => {
    const world = await stoppedInMidTask('Over.');
    const both = await Promise.all([1, 2].map(() => world.call('task.done', { id: '1' })));
    expect(both[1].metadata.kumiki.landing.to).toBe(world.repo.git('rev-parse', BRANCH));
    expect((await notices(world)).match(/landed it|completed it/g)).toEqual(['landed it']);
  });

  it('makes a deleted team branch again at its last landing, whatever the order of ids', async () => {
    const world = await makeWorld({ 'team-lead': lead(spawn('alice')), alice: worker });
    await world.run();
    const edit = (...edits) => world.call('task.edit', { edits });
    await edit({ op: 'create', subject: 'a', owner: 'nobody' }, { op: 'create', subject: 'b' });
    await world.resume();
    const byHand = world.repo.git('commit-tree', '-p', BRANCH, '-m', 'Mine', `${BRANCH}^{tree}`);
    world.repo.git('branch', '-f', BRANCH, byHand);
    await edit({ op: 'update', id: '1', owner: 'alice' });
    await world.resume();
    const tip = world.repo.git('rev-parse', BRANCH);

    world.repo.git('branch', '-D', BRANCH);
    await world.resume();
    expect(world.repo.git('rev-parse', BRANCH)).toBe(tip);
  });
});

describe('a task’s file, edited by hand during a run', () => {
  /** #1 is marked completed there once alice has done `work`. #3 needs it by way of #2. */
  async function markedCompleted(work) {
    const held = hold();
    const world = await makeWorld({
      'team-lead': lead(
        owned('a', 'alice'),
        createTask('b', { owner: 'nobody', blockedBy: ['1'] }),
        createTask('c', { owner: 'bob', blockedBy: ['2'] }),
        spawn('alice'),
        spawn('bob'),
      ),
      alice: story(on('task_assignment', ...work, held.before('Over.'))),
      bob: worker,
    });
    await world.start();
    await held.reached;
    for (const id of ['1', '2']) {
      await world.store.tasks.update(id, (task) => ({ ...task, status: 'completed' }));
    }
    held.release();
    return world;
  }

  it('starts no dependent of a task that is marked completed there, until its work lands', async () => {
    const world = await markedCompleted([writesItsFile]);
    const { reason, unlanded, tasks } = await world.finish();
    expect(tasks.map(({ status }) => status)).toEqual(['pending', 'pending', 'pending']);
    expect(reason).toMatch(/#1: its work has not landed.*kumiki task done 1/);
    expect(unlanded).toEqual(['kumiki/shop/task-1']);
    expect(await notices(world)).toContain('#1 was marked completed outside Kumiki');

    await world.call('task.done', { id: '1' });
    expect((await world.resume()).status).toBe('finished');
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'a.txt', 'c.txt']);
  });

  it('lets a task with no work be marked completed there', async () => {
    const world = await markedCompleted([]);
    expect((await world.finish()).status).toBe('finished');
    expect(world.repo.filesAt(BRANCH)).toEqual(['README.md', 'c.txt']);
    expect(await notices(world)).not.toContain('outside Kumiki');
  });

  it('stops no other task when it is damaged', async () => {
    const [first, second] = [hold(), hold()];
    const world = await makeWorld({
      'team-lead': lead(owned('a', 'alice'), owned('b', 'bob'), spawn('alice'), spawn('bob')),
      alice: story(on('task_assignment', write('README.md', 'a\n'), first.before('Stuck.'))),
      bob: story(
        on('task_assignment', write('README.md', 'b\n'), second.before(complete()), 'Landed.'),
      ),
    });
    await world.start();
    await Promise.all([first.reached, second.reached]);
    const collisions = async () => (await world.store.tasks.get('1')).metadata.kumiki.collisions;
    await expect.poll(collisions).toHaveLength(1);
    writeFileSync(taskFile(world, '1'), '{"id": "1", "subj');
    // The other task's landing would take the collision off its card.
    second.release();
    await expect.poll(() => world.repo.show(BRANCH, 'README.md')).toBe('b');
    first.release();

    expect(await world.finish()).toMatchObject({
      status: 'stalled',
      reason: expect.stringContaining('1.json cannot be read'),
    });
    expect(readFileSync(taskFile(world, '1'), 'utf8')).toBe('{"id": "1", "subj');
  });
});
