import { rm } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { entryAt } from '../paths';

/** A git command outlives the process that started it, and may still be finishing. */
const GRACE_MS = 2000;
const STEP_MS = 50;

/** Removes git's lock files. Only for the holder of a team's lease, on that team's own files. */
export async function removeAbandonedLocks(paths: string[]): Promise<void> {
  await Promise.all(
    paths.map(async (path) => {
      for (let lock = await entryAt(path); lock; lock = await entryAt(path)) {
        if (Math.abs(Date.now() - lock.mtimeMs) > GRACE_MS) await rm(path, { force: true });
        else await setTimeout(STEP_MS);
      }
    }),
  );
}
