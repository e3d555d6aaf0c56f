import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TimeLimit, watchForSleep } from '../../../src/main/lib/awake-time';

const HOUR = 3_600_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** As on a Mac: the clock jumps, and each timer that fell due fires once. */
function sleep(ms) {
  vi.setSystemTime(Date.now() + ms);
  vi.runOnlyPendingTimers();
}

test('a limit runs on after a sleep, and ends when its waking time is used', () => {
  const { signal } = new TimeLimit(60_000).start();
  vi.advanceTimersByTime(30_000);
  sleep(HOUR);
  vi.advanceTimersByTime(28_000);
  expect(signal.aborted).toBe(false);
  vi.advanceTimersByTime(2000);
  expect(signal.aborted).toBe(true);
});

test('a limit stands still while it is stopped, and can be given again', () => {
  const limit = new TimeLimit(5000).start();
  vi.advanceTimersByTime(4500);
  limit.stop();
  vi.advanceTimersByTime(HOUR);
  limit.start().refresh();
  vi.advanceTimersByTime(5000);
  expect(limit.signal.aborted).toBe(false);
  vi.advanceTimersByTime(1000);
  expect(limit.signal.aborted).toBe(true);
});

test('a sleep is told from a long wait', () => {
  const waiting = watchForSleep();
  vi.advanceTimersByTime(600_000);
  const sleeping = watchForSleep();
  expect(waiting()).toBe(false);
  sleep(HOUR);
  expect(sleeping()).toBe(true);
});
