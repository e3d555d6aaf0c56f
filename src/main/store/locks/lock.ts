import { rmdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { KumikiError } from '../../../shared/errors';
import { ProcessLock, type HeldLock } from './process-lock';
import { writing, hasCode, unlessMissing, warn } from '../errors';
import { KeyedMutex } from '../../lib/concurrency';

const MAX_WAIT_MS = 120_000;
const MAX_BACKOFF_MS = 250;
/** Outside writers hold a lock for milliseconds, so one that outlasts this is not theirs. */
const GRACE_MS = 200;

const mutex = new KeyedMutex();

interface LockOptions {
  /** Where the process lock is kept; false in another program's folder, which gets none. */
  processLocks?: string | false;
}

/** Tries until `attempt` gives something else than a sentence that says who is in the way. */
async function insist<T extends object>(
  path: string,
  attempt: () => Promise<T | string>,
): Promise<T> {
  // Pauses are counted, since a clock would also count the time that the machine sleeps.
  let waited = 0;
  for (let tries = 1; ; tries++) {
    const result = await writing(path, attempt());
    if (typeof result !== 'string') return result;
    if (waited > MAX_WAIT_MS) {
      throw new KumikiError('busy', `${path} is locked by ${result}: end it, or try again later.`);
    }
    const pause = 1 + Math.random() * Math.min(tries * 3, MAX_BACKOFF_MS);
    await sleep(pause);
    waited += pause;
  }
}

/** Takes the lock that Claude Code and outside scripts take: the folder `<path>.lock`. */
export function lockFolder(path: string): Promise<() => Promise<void>> {
  return insist(path, async () => {
    try {
      const release = await lockfile.lock(path, { realpath: false, onCompromised: warn });
      return () => release().catch(warn);
    } catch (error) {
      if (hasCode(error, 'ELOCKED')) return 'another program';
      throw error;
    }
  });
}

/** Removes a lock folder that a process known to be dead has left. */
export async function clearDeadLock(folder: string): Promise<void> {
  const before = await unlessMissing(stat(folder));
  if (!before) return;
  await sleep(Math.min(GRACE_MS, Math.max(0, before.ctimeMs + GRACE_MS - Date.now())));
  const after = await unlessMissing(stat(folder));
  if (after?.ctimeMs === before.ctimeMs) await unlessMissing(rmdir(folder));
}

function takeProcessLock(path: string, processLocks: string): Promise<HeldLock> {
  const processLock = new ProcessLock(join(processLocks, basename(path)));
  return insist(path, async () => {
    const taken = await processLock.take();
    return 'release' in taken ? taken : `process ${taken.pid}`;
  });
}

/**
 * Runs `job` with `path` locked. It is not re-entrant. Three steps, each for a wider circle:
 *
 * 1. Callers in this process queue in memory, so they never back off against each other.
 * 2. Kumiki's processes pass a process lock, which says exactly when a holder has died.
 * 3. The lock folder keeps out everyone else. It does not name its holder, so without the process lock
 *    one left by a crash would cost ten seconds, and two waiters could both break it.
 */
export function withLock<T>(
  path: string,
  job: (lock: { inherited: boolean }) => Promise<T>,
  { processLocks = join(dirname(path), '.locks') }: LockOptions = {},
): Promise<T> {
  return mutex.take(async () => {
    const held = processLocks === false ? undefined : await takeProcessLock(path, processLocks);
    const inherited = held?.inherited ?? false;
    try {
      if (inherited) await clearDeadLock(`${path}.lock`);
      const release = await lockFolder(path);
      try {
        return await job({ inherited });
      } finally {
        await release();
      }
    } finally {
      await held?.release();
    }
  }, resolve(path));
}
