import { expect, test } from 'vitest';
import { causeIn } from '../../../../src/main/team/landing/check/failure';

// The cause, what comes before it, and what comes after.
test.each([
  ['not ok 2 - adds tax', '# Subtest: Error: is shown\nok 1 - error: none', '# fail 1'],
  ['✖ adds tax (1.2ms)', '✔ throws TypeError: on null', 'AssertionError: 1 == 2\nℹ fail 1'],
  ['FAILED test_cart.py::test_tax - assert 1 == 2', 'test_cart.py:4: AssertionError', '1 failed'],
  ['--- FAIL: TestTax (0.00s)', '=== RUN   TestTax', 'FAIL'],
  ['test tax ... FAILED', 'test errors ... ok', 'error: test failed'],
  ["cart.ts(3,1): error TS2304: Cannot find name 'tax'.", '> tsc', 'Found 1 error.'],
  ['error[E0425]: cannot find value `tax`', 'Compiling shop', 'error: could not compile'],
  ["TypeError: Cannot read 'tax'", 'cart.js:3', '    at total (cart.js:3)\nNode.js v20'],
  ['The check timed out after 5 seconds.', 'not ok 1 - adds tax', ''],
  ['sh: 1: jest: not found', '> jest', 'npm error code 127'],
  ['npm error Missing script: "test"', '', 'npm error A complete log is in ~/.npm'],
])('a failed check is put down to: %s', (cause, before, after) => {
  expect(causeIn(`${before}\r\n  ${cause}\r\n${after}\n`)).toBe(cause);
});

test('a long cause is cut, and silence has none', () => {
  expect(causeIn('🧾'.repeat(200))).toBe(`${'🧾'.repeat(160)}…`);
  expect(causeIn(' \n')).toBeUndefined();
});
