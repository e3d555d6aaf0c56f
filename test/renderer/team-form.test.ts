import { expect, it } from 'vitest';
import { proposeName, teamsOfBranches } from '../../src/renderer/teams/naming';
import { toChanges, toValues } from '../../src/renderer/teams/options';
import { settingsSchema } from '../../src/shared/project/settings';

it('a proposed name steps round the branch that a deleted team left', () => {
  const taken = teamsOfBranches(['main', 'kumiki/add-cart/main', 'kumiki/add-cart-2/task-1']);
  expect(proposeName('Add a cart', taken)).toBe('add-cart-3');
});

it('an emptied check is no check, and an emptied budget is cleared', () => {
  const before = toValues({ mode: 'plan', budget: 10, check: 'npm test', teammates: 3 });
  const after = { ...before, budget: ' ', check: '', teammates: '5' };
  expect(toChanges(before, after, settingsSchema.parse({}))).toEqual({
    options: { check: '', teammates: 5 },
    clear: ['budget'],
  });
});

it('a budget can be none, and a mistyped one is refused', () => {
  const before = toValues({ budget: 10, teammates: 8 });
  const changed = (budget) => toChanges(before, { ...before, budget }, settingsSchema.parse({}));
  expect(changed('none').options).toEqual({ budget: 'none' });
  expect(() => changed('lots')).toThrow('The budget is no amount');
});

it('an emptied option goes back to its default, and an untouched one is not sent', () => {
  const settings = settingsSchema.parse({ teammates: 6 });
  const before = toValues({ model: 'special', parallelChecks: 1, teammates: 3, budget: 5 });
  const after = { ...before, model: '', parallelChecks: ' ', teammates: '' };
  expect(toChanges(before, after, settings)).toEqual({
    options: { teammates: 6 },
    clear: ['model', 'parallelChecks'],
  });
});
