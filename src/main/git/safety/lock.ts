import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KumikiError } from '../../../shared/errors';
import { ProcessLock, type HeldLock } from '../../store/locks/process-lock';
import { KeyedMutex } from '../../lib/concurrency';

const RETRY_MS = 20;
const MAX_WAIT_MS = 10 * 60_000;

const mutex = new KeyedMutex();

/** One at a time for a repository, in all processes. It cannot be nested. */
export function withRepoLock<T>(commonDir: string, fn: () => Promise<T>): Promise<T> {
  return mutex.take(async () => {
    const { release } = await acquire(new ProcessLock(join(commonDir, 'kumiki', 'lock')));
    try {
      return await fn();
    } finally {
      await release();
    }
  }, commonDir);
}

async function acquire(processLock: ProcessLock): Promise<HeldLock> {
  // Pauses are counted, since a clock would also count the time that the machine sleeps.
  for (let waited = 0; ; waited += RETRY_MS) {
    const taken = await processLock.take();
    if ('release' in taken) return taken;
    if (waited > MAX_WAIT_MS) {
      throw new KumikiError(
        'busy',
        `Kumiki's process ${taken.pid} is still at work in this repository: wait for it, or end it.`,
      );
    }
    await sleep(RETRY_MS);
  }
}
