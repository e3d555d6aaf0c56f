import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  rmSync,
  statfsSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { TEAMMATES } from './model';
import { notesIn } from './promises';

/** What happens to the files between a kill and the next start. */
export function mishaps({ random, store, home, ledger }) {
  return {
    nothing() {},
    deleteWorktree() {
      const path = join(home.worktreesDir(store.name), random.pick(TEAMMATES));
      for (const note of notesIn(path)) ledger.destroyed.add(note);
      // A command of the killed run may still be writing there.
      rmSync(path, { recursive: true, force: true, maxRetries: 10 });
    },
    staleLock() {
      const files = [
        store.config.path,
        join(store.tasks.dir, '.lock'),
        join(store.dir, 'inboxes', 'alice.json'),
      ];
      const lock = `${random.pick(files)}.lock`;
      if (existsSync(lock)) return;
      mkdirSync(lock);
      const longAgo = new Date(Date.now() - 60_000);
      utimesSync(lock, longAgo, longAgo);
    },
  };
}

const SMALL_VOLUME = 200e6;

/** Fills the volume of `dir` if that is a small one made for the purpose. The answer empties it. */
export function fillDisk(dir) {
  const { bsize, blocks } = statfsSync(dir);
  if (bsize * blocks > SMALL_VOLUME) return undefined;
  const ballast = join(dir, 'ballast');
  const file = openSync(ballast, 'w');
  try {
    for (const chunk = Buffer.alloc(1 << 20); ;) writeSync(file, chunk);
  } catch (error) {
    if (error.code !== 'ENOSPC') throw error;
  }
  closeSync(file);
  return () => rmSync(ballast);
}
