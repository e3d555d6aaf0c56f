import { failedWith, messageOf } from '../../../shared/errors';
import { SYSTEM } from '../../../shared/names';
import type { TeamStore } from '../../store/team-store';
import type { ActivityLog } from '../activity-log';
import { encode, type StructuredMessage } from '../../../shared/messages/structured-message';

/** A member that reads its mail in this process. */
interface Reader {
  hasSeen: (id: string) => boolean;
  withdraw: (isStale: (id: string) => boolean) => Promise<unknown>;
}

/** Sends a run's structured messages, each once. */
export class Mailer {
  readonly #readers = new Map<string, Reader>();

  constructor(
    private readonly inboxes: TeamStore['mail'],
    private readonly activity: ActivityLog,
  ) {}

  addReader(member: string, reader: Reader): void {
    this.#readers.set(member, reader);
  }

  removeReader(member: string): void {
    this.#readers.delete(member);
  }

  hasSeen(member: string, id: string): boolean {
    return this.#readers.get(member)?.hasSeen(id) ?? false;
  }

  /** Takes back mail that still waits for a reader, and no longer holds. */
  async withdraw(isStale: (id: string) => boolean): Promise<void> {
    for (const reader of this.#readers.values()) await reader.withdraw(isStale);
  }

  /**
   * Sends it, unless its recipient has had the one with this id. False if that inbox is damaged,
   * which must not stop the rest of the team.
   */
  async post(from: string, to: string, id: string, message: StructuredMessage): Promise<boolean> {
    if (this.hasSeen(to, id)) return true;
    try {
      await this.inboxes.send(to, { id, from, text: encode(from, message) });
      return true;
    } catch (error) {
      if (!failedWith(error, 'damaged')) throw error;
      const text = `${to} missed a message. ${messageOf(error)}`;
      this.activity.notice({ level: 'warning', member: to, text });
      return false;
    }
  }

  /** Posts Kumiki's own words. */
  tell(
    to: string,
    id: string,
    text: string,
    more: { quiet?: boolean; taskId?: string } = {},
  ): Promise<boolean> {
    return this.post(SYSTEM, to, id, { type: 'notice', text, ...more });
  }
}
