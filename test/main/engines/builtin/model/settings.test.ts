import { expect, test } from 'vitest';
import { credentialsFrom } from '../../../../../src/main/engines/builtin/model/credentials';
import { costOf } from '../../../../../src/main/engines/builtin/model/prices';

const tokens = { input: 1000, output: 2000, cacheRead: 30_000, cacheWrite: 4000 };

test.each(['claude-haiku-4-5', 'claude-haiku-4-5-20251001'])(
  '%s is priced by kind of token',
  (id) => {
    expect(costOf(id, tokens, {})).toBeCloseTo((1000 + 2000 * 5 + 3000 + 4000 * 1.25) / 1e6, 9);
  },
);

test.each(['claude-opus-4-10', 'claude-haiku-4-5-pro', 'claude-opus-99', 'llama', 'constructor'])(
  'the price of %s is unknown, not that of a namesake',
  (id) => expect(costOf(id, tokens, {})).toBeNull(),
);

test.each([
  ['claude-opus-5-6', 1000 * 4 + 2000 * 20 + 30_000 * 0.2 + 4000 * 5],
  ['sonnet', 1000 * 2 + 2000 * 10 + 30_000 * 0.1 + 4000 * 2.5],
  ['haiku', 1000 * 0.1 + 2000 * 0.5 + 30_000 * 0.01 + 4000 * 0.125],
])('%s has its published price', (name, millionths) => {
  expect(costOf(name, tokens, {})).toBeCloseTo(millionths / 1e6, 9);
});

test('a price may be entered under an alias', () => {
  const prices = { sonnet: { input: 1, output: 0, cacheRead: 0, cacheWrite: 0 } };
  expect(costOf('claude-sonnet-5-6', tokens, prices)).toBe(0.001);
});

test('a price in the settings wins', () => {
  const prices = { 'claude-haiku-4-5': { input: 1, output: 2, cacheRead: 0, cacheWrite: 3 } };
  expect(costOf('claude-haiku-4-5', tokens, prices)).toBe(0.017);
});

test('a token wins over a key, and what was entered over the environment', () => {
  const env = { ANTHROPIC_API_KEY: ' key\r\n', ANTHROPIC_BASE_URL: 'http://a.invalid' };
  expect(credentialsFrom({ ...env, ANTHROPIC_AUTH_TOKEN: '' }, {})).toEqual({
    apiKey: 'key',
    baseUrl: 'http://a.invalid',
  });
  const withToken = { ...env, ANTHROPIC_AUTH_TOKEN: 'token' };
  expect(credentialsFrom(withToken, {})).toEqual({
    authToken: 'token',
    baseUrl: 'http://a.invalid',
  });
  expect(credentialsFrom(withToken, { baseUrl: 'http://b.invalid' }, { apiKey: 'typed' })).toEqual({
    apiKey: 'typed',
    baseUrl: 'http://b.invalid',
  });
});
