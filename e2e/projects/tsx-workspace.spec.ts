import { delimiter, resolve } from 'node:path';
import { bash, write } from '../../test/support/model';
import { expect, goalToMerge, test } from './support';

const testOf = (name, call, expected) => `
import assert from 'node:assert';
import test from 'node:test';
import { ${name} } from './index.ts';
test('${name}', () => assert.equal(${call}, ${expected}));
`;

const manifest = (name, dependencies = {}) => ({
  name: `@shop/${name}`,
  version: '1.0.0',
  type: 'module',
  exports: './index.ts',
  scripts: { test: 'tsx --test *.test.ts' },
  dependencies,
});

const TOTAL = `
import { withTax } from '@shop/tax';
export const total = (prices: number[]): number => withTax(prices.reduce((a, b) => a + b, 0));
`;

test('an npm workspace whose tests run with tsx goes from a goal to a merge', async ({ world }) => {
  const results = await goalToMerge(world, {
    // This project's own tsx, so that nothing is downloaded.
    env: { PATH: [resolve('node_modules/.bin'), world.env.PATH].join(delimiter) },
    files: {
      '.kumiki.json': { setup: 'npm install --no-package-lock', check: 'npm test' },
      '.gitignore': 'node_modules\n',
      'package.json': { workspaces: ['packages/*'], scripts: { test: 'npm test --workspaces' } },
      'packages/tax/package.json': manifest('tax'),
      'packages/tax/index.ts': 'export const withTax = (net: number): number => net * 1.5;\n',
      'packages/tax/tax.test.ts': testOf('withTax', 'withTax(2)', 3),
      'packages/cart/package.json': manifest('cart', { '@shop/tax': '1.0.0' }),
      'packages/cart/index.ts': 'export const empty: number[] = [];\n',
      'packages/cart/empty.test.ts': testOf('empty', 'empty.length', 0),
    },
    work: [
      write('packages/cart/total.test.ts', testOf('total', 'total([1, 3])', 6)),
      write('packages/cart/index.ts', `${TOTAL}export const empty: number[] = [];\n`),
      bash('npm test'),
    ],
  });
  expect(JSON.stringify(results)).toContain('pass 2');
  expect(world.repo.show('main', 'packages/cart/index.ts')).toContain('withTax');
});
