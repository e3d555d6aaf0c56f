import type { Letter } from '../../../shared/messages/letter';
import type { MailDelivery } from '../../engines/engine';
import type { MemberLog } from '../../store/member-log';

interface Mailbox {
  /** What has come and is not yet acknowledged, oldest first. */
  take: () => Promise<Letter[]>;
  /** These are safe in the log. */
  acknowledge: (ids: string[]) => Promise<void>;
}

/**
 * Gets each letter to a member exactly once: it is acknowledged only when it is on disk in the log,
 * and one that was there already is not shown again.
 */
export function mailDelivery(log: MemberLog, mailbox: Mailbox): MailDelivery {
  let storing: Promise<void> = Promise.resolve();

  async function finish(): Promise<void> {
    const last = storing;
    storing = Promise.resolve();
    await last;
  }

  async function take(redact: (text: string) => Promise<string>): Promise<void> {
    await finish();
    const letters = await mailbox.take();
    if (letters.length === 0) return;

    const fresh = new Map<string, Letter>();
    for (const letter of letters) {
      if (log.hasSeen(letter.id)) continue;
      fresh.set(letter.id, { ...letter, text: await redact(letter.text) });
    }
    const drafts = [...fresh.values()].map((letter) => ({ type: 'letter' as const, letter }));
    storing = log
      .record(drafts, { sync: true })
      .then(() => mailbox.acknowledge(letters.map(({ id }) => id)));
    // A failure surfaces in `finish`.
    storing.catch(() => undefined);
  }

  return { take, finish };
}
