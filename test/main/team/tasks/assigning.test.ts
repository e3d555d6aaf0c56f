import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { startBuiltinEngine } from '../../../../src/main/engines/builtin/builtin-engine';
import { fakeEngine } from '../../../support/fake-engine';
import { hold } from '../../../support/model';
import { makeWorld, TEAM } from '../../../support/team';

vi.mock('../../../../src/main/engines/builtin/builtin-engine');

function worldPlaying(play) {
  vi.mocked(startBuiltinEngine).mockResolvedValue(fakeEngine(play));
  return makeWorld({});
}

const assignedIn = (letters) => letters.findLast(({ type }) => type === 'task_assignment')?.taskId;

/**
 * Starts a team with no lead on the fake engine. For each task, `work` gets the means to write a
 * file in the worktree and to complete the task.
 */
async function startTeam({ teammates, tasks, work }) {
  const world = await worldPlaying(async ({ name, letters, call }) => {
    const taskId = assignedIn(letters);
    if (!taskId) return;
    const { cwd } = (await world.store.config.read()).members.find((one) => one.name === name);
    const write = (file) => writeFileSync(join(cwd, file), taskId);
    const complete = () => call('TaskUpdate', { taskId, status: 'completed' });
    await work({ taskId, write, complete, has: (file) => existsSync(join(cwd, file)) });
  });
  await world.api.call('team.create', { name: TEAM, repo: world.repo.path, draft: true });
  const edits = tasks.map((task) => ({ op: 'create', subject: 'a', ...task }));
  await world.call('task.edit', { edits });
  for (const name of teammates) {
    await world.call('member.add', { name, role: 'developer', prompt: '' });
  }
  await world.call('team.start');
  return world;
}

it('starts the lowest ready task, from its blockers’ code', async () => {
  const started = [];
  const world = await startTeam({
    teammates: ['alice', 'bob'],
    tasks: [
      { blockedBy: ['last'], owner: 'bob' },
      { owner: 'alice' },
      { ref: 'last', owner: 'alice' },
    ],
    async work({ taskId, write, complete, has }) {
      started.push([taskId, has('3.txt')]);
      write(`${taskId}.txt`);
      await complete();
    },
  });
  expect((await world.finish()).status).toBe('finished');
  expect(started).toEqual([
    ['2', false],
    ['3', false],
    ['1', true],
  ]);
});

it('assigns nothing while the team is paused', async () => {
  const first = hold();
  const world = await startTeam({
    teammates: ['alice'],
    tasks: [{}, {}],
    async work({ taskId, complete }) {
      if (taskId === '1') await first.before('')();
      await complete();
    },
  });
  await first.reached;
  await world.call('team.pause', { paused: true });
  first.release();
  await expect.poll(async () => (await world.store.tasks.get('1')).status).toBe('completed');
  await expect.poll(() => world.state('alice')).toMatchObject({ detail: 'Ready for a task' });
  expect((await world.store.tasks.get('2')).status).toBe('pending');

  await world.call('team.pause', { paused: false });
  expect((await world.finish()).status).toBe('finished');
});

it('assigns nothing until the lead’s turn ends, so that later edges count', async () => {
  const started = [];
  const world = await worldPlaying(async ({ name, letters, call }) => {
    const taskId = assignedIn(letters);
    if (taskId) {
      started.push(taskId);
      await call('TaskUpdate', { taskId, status: 'completed' });
    } else if (name === 'team-lead' && letters[0].type === 'prompt') {
      for (const subject of ['a', 'b']) await call('TaskCreate', { subject });
      await call('SpawnTeammate', { name: 'alice', role: 'developer', prompt: 'Build.' });
      await expect
        .poll(() => world.state('alice'))
        .toMatchObject({ detail: 'Waits for the lead’s plan' });
      await call('TaskUpdate', { taskId: '1', addBlockedBy: ['2'] });
    }
  });
  expect((await world.run()).status).toBe('finished');
  expect(started).toEqual(['2', '1']);
});
