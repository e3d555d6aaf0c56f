import { SYSTEM } from '../../../shared/names';
import { coalesced } from '../../lib/concurrency';
import { unlessDamaged, type Board } from '../tasks/board';
import type { ActivityLog } from '../activity-log';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import type { TeamStore } from '../../store/team-store';
import type { MemberWorktree } from '../worktree/member-worktree';

/**
 * Takes a closed teammate off the team. It leaves the config last, so that a crash on the way has the
 * next run start again from the top.
 */
export async function retire(
  worktree: MemberWorktree,
  board: Board,
  config: LiveConfig,
): Promise<void> {
  const { name } = worktree;
  await worktree.vacate().catch((error: unknown) => worktree.reportLeftovers(error));
  await worktree.close();
  await board.releaseTasksOf(name);
  await config.update((team) => ({
    ...team,
    members: team.members.filter((member) => member.name !== name),
    formerMembers: [...team.formerMembers, ...team.members.filter((one) => one.name === name)],
  }));
}

/** Empties the inboxes of those who have left. Mail can still come just as one leaves. */
export function unreadMailReturner(
  inboxes: TeamStore['mail'],
  config: LiveConfig,
  activity: ActivityLog,
): () => Promise<void> {
  return coalesced(async () => {
    for (const { name } of config.current.formerMembers) {
      await unlessDamaged(returnUnreadMail(name, inboxes, activity));
    }
  });
}

async function returnUnreadMail(
  name: string,
  inboxes: TeamStore['mail'],
  activity: ActivityLog,
): Promise<void> {
  const unread = await inboxes.peek(name);
  for (const mail of unread.filter(({ plain }) => plain)) {
    const text = `${name} stopped before it read a message from ${mail.from}.`;
    activity.notice({ level: 'warning', member: name, text, output: mail.text });
  }
  const ids = unread.map(({ id }) => id);
  await inboxes.acknowledge(name, ids);
}

export async function announceExit(
  name: string,
  config: LiveConfig,
  mailer: Mailer,
): Promise<void> {
  const message = `${name} has shut down. Its work is kept, and any task that it had is pending again.`;
  for (const member of config.current.members) {
    await mailer.post(SYSTEM, member.name, `terminated:${name}`, {
      type: 'teammate_terminated',
      message,
    });
  }
}
