import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../../store/locks/process';
import { entryAt, lineIn } from '../paths';

/** git announces no end of a collection. */
const LOOK_AGAIN_MS = 25;
/** An older `gc.pid` may be a dead process's, whose id is in use again. */
const LONGEST_GC_MS = 10 * 60_000;
const MAX_TRIES = 20;

export interface ObjectWrite<T> {
  /** Writes objects, and makes a ref or an index name them. */
  write: () => Promise<T>;
  /** Whether all that it wrote is still there. */
  survived: (result: T) => Promise<boolean>;
  /** Makes it possible to write again. */
  undo?: () => Promise<void>;
}

/**
 * `git gc --prune=now` deletes each object that nothing named when it looked, even if something does
 * by then. So a write waits for a collection to end, and if another began meanwhile, the write is
 * verified after that one and made again if need be. The user's git is never held up.
 */
export async function writeBesideGc<T>(
  commonDir: string,
  { write, survived, undo }: ObjectWrite<T>,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    const before = await afterGc(commonDir);
    const [outcome] = await Promise.allSettled([write()]);
    const wasAlone = (await afterGc(commonDir)) === before;
    if (outcome.status === 'fulfilled') {
      if (wasAlone || (await survived(outcome.value))) return outcome.value;
    } else if (wasAlone || tries >= MAX_TRIES) {
      throw outcome.reason;
    }
    await undo?.();
  }
}

/** Resolves to the git folder's time, which changes whenever `gc.pid` comes or goes. */
async function afterGc(commonDir: string): Promise<number | undefined> {
  for (;;) {
    const time = (await entryAt(commonDir))?.mtimeMs;
    if (!(await isCollecting(join(commonDir, 'gc.pid')))) return time;
    await sleep(LOOK_AGAIN_MS);
  }
}

async function isCollecting(file: string): Promise<boolean> {
  const entry = await entryAt(file);
  if (!entry || Date.now() - entry.mtimeMs > LONGEST_GC_MS) return false;
  const [pid, host] = (await lineIn(file))?.split(' ') ?? [];
  return host === hostname() && (await identify(Number(pid))) !== undefined;
}
