import { expect, test } from 'vitest';
import { formatCost, formatSize } from '../../../src/shared/format';
import { nameSchema } from '../../../src/shared/names';
import { share } from '../../../src/renderer/state/share';
import { proposeName } from '../../../src/renderer/teams/naming';
import { formatDuration } from '../../../src/renderer/ui/format';

test('parts that did not change keep their identity', () => {
  const before = { members: [{ name: 'alice' }, { name: 'bob', detail: 'x' }], usage: { cost: 1 } };
  expect(share(before, structuredClone(before))).toBe(before);

  const next = {
    members: [{ name: 'alice' }, { name: 'bob', other: undefined }],
    usage: { cost: 1 },
  };
  const shared = share(before, next);
  expect(shared).toStrictEqual(next);
  expect(shared.members[0]).toBe(before.members[0]);
  expect(shared.usage).toBe(before.usage);
});

test.each([
  ['Add a discount code to the checkout', 'add-discount-code-2'],
  ['../-rf', 'rf'],
  ['!!!', 'team'],
  ['注文画面を作り直す', '注文画面を作り直す'],
  ['長'.repeat(500), '長'.repeat(28)],
])('a free and valid name is proposed for %s', (goal, name) => {
  expect(proposeName(goal, ['Add-Discount-Code'])).toBe(name);
  expect(nameSchema.safeParse(name).success).toBe(true);
});

test('figures are short, and never round to a false zero', () => {
  expect([null, 0, 0.001, 1234.5].map(formatCost)).toEqual([
    'cost unknown',
    '$0.00',
    '<$0.01',
    '$1,234.50',
  ]);
  expect([-5, 59_999, 60_000, 4_800_000].map(formatDuration)).toEqual([
    '0s',
    '59s',
    '1m',
    '1h 20m',
  ]);
  expect([0, 999, 999_999, 12_300_000].map(formatSize)).toEqual([
    '0 B',
    '999 B',
    '1.0 MB',
    '12 MB',
  ]);
});
