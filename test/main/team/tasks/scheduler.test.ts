import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { TaskStore } from '../../../../src/main/store/tasks/store';
import { Changes } from '../../../../src/main/team/changes';
import { Board } from '../../../../src/main/team/tasks/board';
import { Scheduler } from '../../../../src/main/team/tasks/scheduler';
import { scratch } from '../../../support/scratch';

const ALICE = { name: 'alice' };
const BOB = { name: 'bob' };
const READER = { name: 'reader', readOnly: true };

/** Each task is a draft, with its `progress` beside it. Their ids count from 1. */
async function schedule(tasks, { members = [ALICE, BOB, READER], ...conditions } = {}) {
  const root = scratch();
  const store = new TaskStore(join(root, 'tasks'), join(root, 'locks'));
  for (const { progress, ...draft } of tasks) {
    await store.create({ subject: 'a', ...draft }, progress);
  }
  const board = new Board(store, { notice: () => undefined, record: () => undefined });
  onTestFinished(await store.watch(() => board.invalidate()));
  const scheduler = new Scheduler(store, board, { current: { members } }, new Changes(), {
    holderOf: () => undefined,
    isLeadInTurn: () => false,
    verifyLanded: async () => undefined,
    ...conditions,
  });
  return { store, board, claim: async (member, id) => (await scheduler.claim(member, id))?.id };
}

it.each([
  ['the lowest ready task', [{}, {}], ALICE, '1'],
  ['no task whose blocker is open', [{ owner: 'bob' }, { blockedBy: ['1'] }, {}], ALICE, '3'],
  ['no task of another owner', [{ owner: 'bob' }, { owner: 'user' }], ALICE, undefined],
  ['its own task, however that spells its name', [{ owner: 'ALICE' }], ALICE, '1'],
  ['no task that the lead holds', [{ progress: { held: true } }, {}], ALICE, '2'],
  ['a reader only its own while there is a writer', [{}, { owner: 'reader' }], READER, '2'],
])('gives %s', async (_, tasks, member, id) => {
  const { claim } = await schedule(tasks);
  expect(await claim(member)).toBe(id);
});

it('orders ids as numbers, and gives each task to one teammate', async () => {
  const { claim } = await schedule([...Array(8).fill({ owner: 'user' }), {}, {}, {}]);
  expect((await Promise.all([claim(ALICE), claim(BOB)])).sort()).toEqual(['10', '9']);
});

it('gives a team of readers only the tasks that would land no code', async () => {
  const tasks = [{ progress: { begun: true } }, { progress: { mergeIn: 'a'.repeat(40) } }, {}];
  const { claim } = await schedule(tasks, { members: [READER] });
  expect(await claim(READER)).toBe('3');
});

it('gives a reader no unowned task while the lead may still spawn a writer', async () => {
  const { claim } = await schedule([{}], { members: [READER], isLeadInTurn: () => true });
  expect(await claim(READER)).toBeUndefined();
});

it('gives out a held task once the holds are released', async () => {
  const { board, claim } = await schedule([{ progress: { held: true } }]);
  await board.releaseHolds();
  expect(await claim(ALICE)).toBe('1');
});

it('keeps a task from all but the one whose worktree still has its branch', async () => {
  const { claim } = await schedule([{}], { holderOf: () => 'bob' });
  expect([await claim(ALICE), await claim(BOB)]).toEqual([undefined, '1']);
});

it('starts no dependent of work that turns out to be off the team branch', async () => {
  const set = (change) => store.update('1', (task) => ({ ...task, ...change }));
  const { store, claim } = await schedule([{}, { blockedBy: ['1'] }], {
    verifyLanded: () => set({ status: 'pending', owner: 'user' }),
  });
  await set({ status: 'completed' });
  expect(await claim(ALICE)).toBeUndefined();
  expect((await store.get('1')).status).toBe('pending');
});

it('gives the task that is asked for, and no other', async () => {
  const { claim } = await schedule([{}, {}, { blockedBy: ['1'] }]);
  expect([await claim(ALICE, '3'), await claim(ALICE, '2')]).toEqual([undefined, '2']);
});
