import { SYSTEM } from '../../../shared/names';
import { QUIT } from '../../engines/engine';
import { coalesced } from '../../lib/concurrency';
import type { Run } from '../run/run';
import { unlessDamaged } from '../tasks/board';

/**
 * Takes a teammate off the team. It leaves the config last, so that a crash on the way has the
 * next run start again from the top.
 */
export async function retire(
  run: Run,
  name: string,
  { gently }: { gently: boolean },
): Promise<void> {
  if (!run.member(name)) return;
  const live = run.members.get(name);
  // One that agreed finishes the calls of its last reply.
  if (gently && live) await run.until(() => !live.busy, run.signal);
  await live?.close(gently ? QUIT : new Error('The user stopped this teammate.'));

  const worktree = run.worktree(name);
  await worktree.vacate().catch((error: unknown) => worktree.reportLeftovers(error));
  await worktree.close();
  await run.board.releaseTasksOf(name);
  await run.store.config.update((config) => ({
    ...config,
    members: config.members.filter((member) => member.name !== name),
    formerMembers: [...config.formerMembers, ...config.members.filter((one) => one.name === name)],
  }));
  run.members.delete(name);
  run.statuses.remove(name);
  run.worktrees.delete(name);
  run.log({ type: 'state', at: Date.now(), member: name, state: 'stopped', detail: 'Shut down' });
}

/** Empties the inboxes of those who have left. Mail can still come just as one leaves. */
export function unreadMailReturner(run: Run): () => void {
  const sweep = coalesced(async () => {
    for (const { name } of run.config.formerMembers) {
      await unlessDamaged(returnUnreadMail(run, name));
    }
  });
  return () => run.track(sweep());
}

async function returnUnreadMail(run: Run, name: string): Promise<void> {
  const unread = await run.store.mail.peek(name);
  for (const mail of unread.filter(({ plain }) => plain)) {
    const text = `${name} stopped before it read a message from ${mail.from}.`;
    run.notice({ level: 'warning', member: name, text, output: mail.text });
  }
  const ids = unread.map(({ id }) => id);
  await run.store.mail.acknowledge(name, ids);
}

export async function announceExit(run: Run, name: string): Promise<void> {
  const message = `${name} has shut down. Its work is kept, and any task that it had is pending again.`;
  for (const member of run.config.members) {
    await run.post(SYSTEM, member.name, `terminated:${name}`, {
      type: 'teammate_terminated',
      message,
    });
  }
}
