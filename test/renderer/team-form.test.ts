import { expect, it } from 'vitest';
import { proposeName, teamsOfBranches } from '../../src/renderer/teams/naming';

it('a proposed name steps round the branch that a deleted team left', () => {
  const taken = teamsOfBranches(['main', 'kumiki/add-cart/main', 'kumiki/add-cart-2/task-1']);
  expect(proposeName('Add a cart', taken)).toBe('add-cart-3');
});
