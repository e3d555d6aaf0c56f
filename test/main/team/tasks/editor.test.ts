import { expect, it } from 'vitest';
import { agentRules, ownerNamed, updated } from '../../../../src/main/team/tasks/editor';
import { isReworded, wordingOf } from '../../../../src/main/team/tasks/rewording';
import { progressOf, withProgress } from '../../../../src/shared/task';

const config = {
  members: [{ name: 'team-lead' }, { name: 'alice' }, { name: 'bob' }],
  formerMembers: [{ name: 'carol' }],
};
const RULES = {
  user: { runByKumiki: true, members: config.members.map(({ name }) => name) },
  lead: agentRules(config, 'team-lead'),
  alice: agentRules(config, 'alice'),
};
const task = { id: '1', subject: 'a', description: '', status: 'in_progress', owner: 'alice' };
const RUNNING = withProgress(task, { assignment: 'x', wording: { digest: wordingOf(task) } });

it.each(Object.keys(RULES))('starts a task afresh when %s hands it over or back', (by) => {
  const handedOver = updated(RUNNING, { owner: ' BOB ' }, RULES[by]);
  expect(handedOver).toMatchObject({ status: 'pending', owner: 'bob' });
  expect(progressOf(handedOver).assignment).toBeUndefined();
  expect(progressOf(handedOver).held).toBe(by === 'lead' || undefined);
  const handedBack = updated(RUNNING, { status: 'pending' }, RULES[by]);
  expect(handedBack).toMatchObject({ status: 'pending', owner: undefined });
  expect(updated(RUNNING, { owner: 'Alice' }, RULES[by]).status).toBe('in_progress');
});

it.each(Object.keys(RULES))('makes new words by %s news, unless to their writer', (by) => {
  expect(isReworded(updated(RUNNING, { subject: 'b' }, RULES[by]))).toBe(by !== 'alice');
});

it.each([
  ['team-lead', 'The lead takes no tasks'],
  ['carol', 'carol has stopped'],
  ['../script', 'name'],
])('lets the user name %s as owner, but no agent', (name, refusal) => {
  expect(ownerNamed(name, RULES.user)).toBe(name);
  expect(() => ownerNamed(name, RULES.lead)).toThrow(refusal);
});
