import { withRepoLock } from './lock';
import { settleMove } from '../merge/checkout/move';
import { listPending } from './pending';
import type { Repository } from '../repository';
import { settleEntry } from '../trash/settle';

/** Finishes or rolls back whatever a crash cut off. With nothing to do, it writes nothing. */
export async function recoverRepository(repo: Repository): Promise<void> {
  if ((await listPending(repo)).length > 0) await withRepoLock(repo.commonDir, () => settle(repo));
}

/** Holds the lock, and sees that nothing is half done before `act`, nor after it if it fails. */
export function withSoundRepo<T>(repo: Repository, act: () => Promise<T>): Promise<T> {
  return withRepoLock(repo.commonDir, async () => {
    await settle(repo);
    try {
      return await act();
    } catch (error) {
      // The first fault is the one to report. If this fails too, the next start tries again.
      await settle(repo).catch(() => undefined);
      throw error;
    }
  });
}

async function settle(repo: Repository): Promise<void> {
  for (const { intent, since, strikeOut } of await listPending(repo)) {
    if ('id' in intent) await settleEntry(repo, intent, since);
    else await settleMove(repo, intent, since);
    await strikeOut();
  }
}
