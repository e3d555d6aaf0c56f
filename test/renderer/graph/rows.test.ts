import { expect, test } from 'vitest';
import { rangeOf, rowsOf, stepFrom } from '../../../src/renderer/graph/list/rows';
import { cardsOf } from '../../../src/renderer/graph/model/cards';
import { tasksOf, teamOf } from './support';

test('the list puts running tasks first, and folding leaves only the heading of landed ones', () => {
  const drafts = { 1: { status: 'completed' }, 2: {}, 3: { status: 'in_progress' }, 10: {} };
  const shown = (folded) =>
    rowsOf(cardsOf(tasksOf(drafts), teamOf()), folded).map((row) => row.word ?? row.key);
  expect(shown(false)).toEqual(['Working', '3', 'Ready', '2', '10', 'Landed', '1']);
  expect(shown(true)).toEqual(['Working', '3', 'Ready', '2', '10', 'Landed']);
});

test('the cursor starts at the top, and stops at either end', () => {
  const ids = ['3', '2', '1'];
  expect(stepFrom(ids, undefined, 'ArrowDown')).toBe('3');
  expect(stepFrom(ids, '3', 'ArrowUp')).toBe('3');
  expect(stepFrom(ids, '2', 'PageDown')).toBe('1');
  expect(stepFrom(ids, '2', 'x')).toBeUndefined();
});

test('a range ends at the cursor, upwards too', () => {
  expect(rangeOf(['3', '2', '1'], '1', '3')).toEqual(['1', '2', '3']);
});
