import { describe, expect, it } from 'vitest';
import {
  describeDraft,
  describeEnding,
  isOver,
  whatIsMissing,
} from '../../src/renderer/shell/standing';
import { shownState } from '../../src/shared/views';

const team = (names, more = {}) => ({
  state: 'ended',
  outcome: { status: 'finished' },
  queuedMail: [],
  requests: [],
  members: names.map((name) => ({ name })),
  ...more,
});
const tasks = (done, total) => ({ done, running: 0, total });

it('says that the lead is drafting only while it is, and lists a waiting draft as one', () => {
  const running = (...members) => describeDraft(team([], { state: 'running', members }), 1);
  expect(running({ name: 'team-lead', state: 'working' })).toMatch(/^The lead is drafting/);
  expect(running({ name: 'team-lead', state: 'stopped' })).toBeUndefined();
  expect(running({ name: 'alice', state: 'working' })).toBeUndefined();
  expect([true, false].map((draft) => shownState(team([], { draft })))).toEqual(['draft', 'ended']);
});

describe('a finished run', () => {
  it.each([
    [['alice'], tasks(2, 2), /^Every task has landed/],
    [['alice'], tasks(1, 3), /^2 tasks are left. Resume/],
    [[], tasks(0, 1), /^1 task is left. Add a teammate/],
    [['team-lead'], tasks(0, 0), /no tasks. Read the lead’s answer/],
    [['alice'], tasks(0, 0), /no tasks. A new task/],
  ])('of %j with %j is told by the tasks as they are now', (names, counts, words) => {
    const { title, next } = describeEnding(team(names), 'finished', counts);
    expect(`${title} ${next}`).toMatch(words);
  });

  it('can be resumed only while a new run would have something to do', () => {
    const failed = { outcome: { status: 'finished', reason: 'bob failed.' } };
    expect(isOver(team(['alice']), tasks(2, 2))).toBe(true);
    expect(isOver(team(['alice']), tasks(2, 3))).toBe(false);
    expect(isOver(team(['alice'], failed), tasks(2, 2))).toBe(false);
    expect(isOver(team(['alice'], { queuedMail: [{ from: 'user' }] }), tasks(2, 2))).toBe(false);
    const answered = { requests: [{ status: 'approved', sender: 'alice' }] };
    expect(isOver(team(['alice'], answered), tasks(2, 2))).toBe(false);
  });
});

it('a draft with no lead asks for what it lacks', () => {
  expect(whatIsMissing(team([]), 2)).toBe('Add a teammate');
  expect(whatIsMissing(team(['alice']), 0)).toBe('Draw the tasks');
  expect(whatIsMissing(team(['team-lead']), 0)).toBeUndefined();
});
