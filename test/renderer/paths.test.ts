import { expect, it } from 'vitest';
import { matchingPaths, mentionAt, withFolders } from '../../src/renderer/attachments/paths';

it('finds the @word at the caret', () => {
  expect(mentionAt('See @src/ca and', 11)).toEqual({ start: 4, query: 'src/ca' });
  expect(mentionAt('@', 1)).toEqual({ start: 0, query: '' });
  expect(mentionAt('me@example', 10)).toBeUndefined();
  expect(mentionAt('@src ', 5)).toBeUndefined();
});

it('offers names that start with it, then paths that hold it, then those with its letters', () => {
  const paths = withFolders(['c/a/r/t.js', 'src/my-cart.js', 'src/cart/Cart.tsx', 'README.md']);
  expect(matchingPaths(paths, 'cart')).toEqual([
    'src/cart/',
    'src/cart/Cart.tsx',
    'src/my-cart.js',
    'c/a/r/t.js',
  ]);
});
