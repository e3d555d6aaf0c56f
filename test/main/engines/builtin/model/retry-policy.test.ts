import { APIError } from '@anthropic-ai/sdk';
import { expect, test } from 'vitest';
import { diagnose } from '../../../../../src/main/engines/builtin/model/diagnose';
import { RetryPolicy } from '../../../../../src/main/engines/builtin/model/retry-policy';

const server = { url: 'http://gateway.invalid', hasAnswered: true };
const QUICK = { ms: 5, slept: false };

function waitsFor(fault, { to = server, attempt = QUICK } = {}) {
  const retryPolicy = new RetryPolicy();
  const waits = [];
  while (waits.length < 5000) {
    const wait = retryPolicy.after(fault, to, attempt);
    if (typeof wait !== 'number') return { waits, error: wait };
    waits.push(wait);
  }
  return { waits };
}

test('waits longer each time, never twice alike, and gives up after a minute or two', () => {
  const fault = { kind: 'server', reason: 'server error 500' };
  const { waits, error } = waitsFor(fault);
  expect(waits[0]).toBeLessThanOrEqual(250);
  expect(waits.at(-1)).toBeGreaterThanOrEqual(15_000);
  expect(Math.max(...waits)).toBeLessThanOrEqual(30_000);
  expect(waitsFor(fault).waits).not.toEqual(waits);
  expect(error).toMatchObject({
    kind: 'unavailable',
    message: expect.stringContaining('12 times'),
  });
});

test('comes back when a rate limit says so, many times over, but not after hours', () => {
  const { waits } = waitsFor({ kind: 'throttled', reason: '', retryAfterMs: 20_000 });
  expect(waits.length).toBeGreaterThan(50);
  expect(waits.filter((wait) => wait < 20_000 || wait > 21_000)).toEqual([]);
  expect(waitsFor({ kind: 'throttled', reason: '', retryAfterMs: 1e12 }).waits).toEqual([]);
});

test('waits out a lost network or a sleep, but no request that may have been billed', () => {
  const lost = { kind: 'connection', reason: 'no connection' };
  const to = { ...server, hasAnswered: false, hasReplied: true };
  const { waits, error } = waitsFor(lost, { to });
  expect([error, Math.max(...waits) <= 30_000]).toEqual([undefined, true]);
  const slept = { ms: 1e7, slept: true };
  expect(waitsFor({ kind: 'stalled', reason: '' }, { attempt: slept }).error).toBeUndefined();

  expect(waitsFor(lost, { to, attempt: { ms: 60_000, slept: false } }).waits).toHaveLength(11);
  expect(waitsFor(lost, { to: { ...to, hasReplied: false } }).error.kind).toBe('unreachable');
});

test('reads retry-after as seconds, as a date and as milliseconds', () => {
  const read = (headers) =>
    diagnose(APIError.generate(429, {}, '', new Headers(headers)), server).retryAfterMs;
  expect(read({ 'retry-after': '7' })).toBe(7000);
  expect(read({ 'retry-after': '7', 'retry-after-ms': '6500' })).toBe(6500);
  expect(read({ 'retry-after': new Date(Date.now() + 6e5).toUTCString() })).toBeGreaterThan(5e5);
  expect(read({ 'retry-after': 'soon' })).toBeUndefined();
});
