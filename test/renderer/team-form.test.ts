import { expect, it } from 'vitest';
import { proposeName, teamsOfBranches } from '../../src/renderer/teams/naming';
import { toChanges, toValues } from '../../src/renderer/teams/options';
import { settingsSchema } from '../../src/shared/settings';

it('a proposed name steps round the branch that a deleted team left', () => {
  const taken = teamsOfBranches(['main', 'kumiki/add-cart/main', 'kumiki/add-cart-2/task-1']);
  expect(proposeName('Add a cart', taken)).toBe('add-cart-3');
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
