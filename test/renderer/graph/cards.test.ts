import { describe, expect, test } from 'vitest';
import { cardsOf, searchCards } from '../../../src/renderer/graph/model/cards';
import { member, tasksOf, teamOf } from './support';

const running = { status: 'in_progress', owner: 'alice' };
const card = (drafts, team = {}, id = '1') => cardsOf(tasksOf(drafts), teamOf(team)).get(id);
const request = (fields) => ({ id: 'req_1', status: 'pending', target: 'user', ...fields });

describe('a card’s status', () => {
  test('names only the blockers that are still open', () => {
    const drafts = { 1: { blockedBy: ['2', '3', '4'] }, 2: { status: 'completed' }, 3: {}, 4: {} };
    expect(card(drafts)).toMatchObject({ word: 'Blocked', detail: 'Waits for #3 and #4' });
  });

  test.each([
    [['2', '3', '4'], 'Waits for #2, #3 and #4'],
    [['2', '3', '4', '5'], 'Waits for #2, #3 and 2 more'],
  ])('names at most three blockers: %j', (blockedBy, detail) => {
    expect(card({ 1: { blockedBy }, 2: {}, 3: {}, 4: {}, 5: {} }).detail).toBe(detail);
  });

  test('says when a blocker does not exist', () => {
    expect(card({ 1: { blockedBy: ['9'] } }).detail).toBe('Waits for missing #9');
  });

  test.each([
    [{ progress: { held: true } }, {}, 'The lead is still planning'],
    [{}, { draft: true }, 'Waits for Start'],
    [{}, { state: 'paused' }, 'The team is paused'],
    [{}, { state: 'ended' }, 'Waits for the team to resume'],
    [{}, { state: 'ended', members: [] }, 'Waits for you to add a teammate'],
    [{}, {}, 'Waits for a free teammate'],
    [{ owner: 'bob' }, {}, 'Not on the team yet'],
  ])('says why a ready task is not taken: %j %j', (task, team, detail) => {
    expect(card({ 1: task }, team)).toMatchObject({ word: 'Ready', detail });
  });

  test('shows what a running task does, and since when', () => {
    const task = { ...running, activeForm: 'Adding routes', progress: { startedAt: 5 } };
    expect(card({ 1: task })).toMatchObject({ word: 'Working', detail: 'Adding routes', since: 5 });
  });

  test('needs you while a request waits for the user, and counts all that it holds up', () => {
    const drafts = { 1: running, 2: { blockedBy: ['1'] }, 3: { blockedBy: ['2'] } };
    const requests = [request({ type: 'permission', taskId: '1' })];
    expect(card(drafts, { requests })).toMatchObject({
      word: 'Needs you',
      detail: 'Holds up 2 tasks',
    });
  });

  test('does not need you for a request that the lead answers, or that is answered', () => {
    const requests = [
      request({ type: 'plan_approval', taskId: '1', target: 'team-lead' }),
      request({ type: 'permission', taskId: '1', status: 'approved' }),
    ];
    expect(card({ 1: running }, { requests }).word).toBe('Working');
  });

  test.each([
    ['failed', 'Needs you'],
    ['stopped', 'Stopped'],
  ])('does not claim to be working when its owner has %s', (state, word) => {
    expect(card({ 1: running }, { members: [member('alice', { state })] }).word).toBe(word);
  });

  test('is stopped while its owner is interrupted', () => {
    const members = [member('alice', { state: 'waiting', interrupted: true, detail: 'Why' })];
    expect(card({ 1: running }, { members })).toMatchObject({ word: 'Stopped', detail: 'Why' });
  });

  test('says that its check has failed', () => {
    const task = { ...running, activeForm: 'Adding', progress: { check: { passed: false } } };
    expect(card({ 1: task }).detail).toBe('Fixing a failed check');
  });

  test('is stopped once a Claude Code team has ended', () => {
    expect(card({ 1: running }, { source: 'claude-code', state: 'ended' }).word).toBe('Stopped');
  });

  test.each([
    [{ stage: 'review' }, { word: 'In review' }],
    [{ stage: 'checking' }, { word: 'Checking' }],
    [
      { stage: 'queued', waitsFor: 'Waits for #2' },
      { word: 'Queued to land', detail: 'Waits for #2' },
    ],
  ])('follows the landing: %j', (progress, expected) => {
    expect(card({ 1: { ...running, progress } })).toMatchObject(expected);
  });

  test('shows the lines that landed; Claude Code’s tasks are only done', () => {
    const task = { status: 'completed', progress: { stat: { files: 2, added: 14, removed: 8 } } };
    expect(card({ 1: task })).toMatchObject({ word: 'Landed unchecked', detail: '+14 −8' });
    const checked = { ...task, progress: { ...task.progress, check: { passed: true } } };
    expect(card({ 1: checked })).toMatchObject({ word: 'Landed', detail: '+14 −8' });
    expect(card({ 1: task }, { source: 'claude-code' }).word).toBe('Done');
  });

  test('warns of a collision with its files, until the task has landed', () => {
    const progress = { collisions: [{ taskId: '5', files: ['src/cart.js', 'src/税.js'] }] };
    expect(card({ 1: { ...running, progress } }).collision).toBe(
      'Collides with #5 in cart.js and 税.js',
    );
    expect(card({ 1: { status: 'completed', progress } }).collision).toBeUndefined();
  });
});

test('one status change makes one new card, and a change of cost makes none', () => {
  const before = cardsOf(tasksOf({ 1: {}, 2: { blockedBy: ['1'] }, 3: {} }), teamOf());
  const tasks = tasksOf({ 1: running, 2: { blockedBy: ['1'] }, 3: {} });
  const after = cardsOf(tasks, teamOf(), before);
  expect([...after.keys()].filter((id) => after.get(id) !== before.get(id))).toEqual(['1']);
  expect(cardsOf(tasks, teamOf({ usage: { cost: 3 } }), after)).toBe(after);
});

test('a search ignores case and width, and puts the task with that number first', () => {
  const drafts = { 1: { subject: 'Version 2' }, 2: { subject: 'ＡＰＩの注文' }, 3: running };
  const found = (query) =>
    searchCards(cardsOf(tasksOf(drafts), teamOf()).values(), query).map(({ id }) => id);
  expect(found('注文 api')).toEqual(['2']);
  expect(found('2')).toEqual(['2', '1']);
  expect(found('Alice')).toEqual(['3']);
});
