/**
 * A removal, a restore or a merge writes down what it is about to do, and strikes it out when it is
 * done. Both happen under the repository's lock, so a note that the next holder finds is a crash's.
 */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { pastMergeSchema } from '../../../shared/contract/git/merge';
import { namesIn, readJson, writeJson } from '../../store/files';
import { entryAt } from '../paths';
import { stateDir, type Repository } from '../repository';

const moveSchema = z.object({
  kind: z.enum(['merge', 'undo']),
  merge: pastMergeSchema,
  /** Where the branch is checked out. */
  checkout: z.object({ path: z.string(), gitDir: z.string() }).optional(),
  /** It covers the lock on that checkout's index, and no more. */
  lockOnly: z.boolean().optional(),
});
export type BranchMove = z.infer<typeof moveSchema>;

const intentSchema = z.union([
  z.object({ kind: z.enum(['remove', 'restore']), id: z.string() }),
  moveSchema,
]);
type Intent = z.infer<typeof intentSchema>;

export interface Pending {
  intent: Intent;
  /** When it was written, by the disk's clock. */
  since: number;
  strikeOut: () => Promise<void>;
}

/** git holds a ref's lock for an instant, so one that is still there after this has no owner. */
const LOCK_GRACE_MS = 500;

/** If `act` throws, the note stays, and recovery takes the step to one end or the other. */
export async function withIntent<T>(
  repo: Repository,
  intent: Intent,
  act: () => Promise<T>,
): Promise<T> {
  const folder = stateDir(repo, 'pending');
  const file = join(folder, `${Math.max(0, ...(await noteNumbers(repo))) + 1}.json`);
  await writeJson(file, intent);
  const result = await act();
  await rm(file);
  return result;
}

/** Newest first, so that a step is settled before the one that it is part of. */
export async function listPending(repo: Repository): Promise<Pending[]> {
  const pending: Pending[] = [];
  for (const number of (await noteNumbers(repo)).sort((a, b) => b - a)) {
    const file = stateDir(repo, 'pending', `${number}.json`);
    const [intent, entry] = await Promise.all([readJson(file, intentSchema), entryAt(file)]);
    if (intent && entry) pending.push({ intent, since: entry.mtimeMs, strikeOut: () => rm(file) });
  }
  return pending;
}

async function noteNumbers(repo: Repository): Promise<number[]> {
  const names = await namesIn(stateDir(repo, 'pending'));
  return names.filter((name) => /^\d+\.json$/.test(name)).map((name) => Number.parseInt(name, 10));
}

/** Deletes those of these ref locks that a killed git left: made after `since`, and never let go. */
export async function clearRefLocks(locks: string[], since: number): Promise<void> {
  const look = (): Promise<(number | undefined)[]> =>
    Promise.all(locks.map(async (lock) => (await entryAt(lock))?.mtimeMs));
  const before = await look();
  if (before.every((time) => time === undefined)) return;
  await sleep(LOCK_GRACE_MS);
  const after = await look();
  for (const [index, lock] of locks.entries()) {
    const time = before[index];
    if (time !== undefined && time >= since && time === after[index]) await rm(lock);
  }
}
