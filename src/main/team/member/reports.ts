import { randomUUID } from 'node:crypto';
import { LEAD } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import type { ActivityLog } from '../activity-log';
import type { Background } from '../background';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import type { StructuredMessage } from '../../../shared/messages/structured-message';

/** Tells the lead that a member has stopped working, and why. The user hears of a failure too. */
export class Reports {
  /** What it has told peers since its last report. */
  readonly peerMessages: string[] = [];

  constructor(
    private readonly name: string,
    private readonly config: LiveConfig,
    private readonly mailer: Mailer,
    private readonly activity: ActivityLog,
    private readonly background: Background,
  ) {}

  async idle(turnId: string, result: string, unfinished: Task | undefined): Promise<void> {
    const { name } = this;
    // One that has written to a peer is most likely waiting for the answer.
    const quiet = this.peerMessages.length > 0;
    await this.#notify(`idle:${name}:${turnId}`, { idleReason: 'available', result });
    if (!unfinished || !this.config.member(LEAD)) return;
    await this.mailer.tell(
      LEAD,
      `${progressOf(unfinished).assignment ?? unfinished.id}:unfinished`,
      `${name} has ended its turn with task #${unfinished.id} unfinished, although it was reminded. Message it, give the task to another teammate, or delete it.`,
      { quiet },
    );
  }

  interrupted(): Promise<void> {
    return this.#notify(randomUUID(), { idleReason: 'interrupted' });
  }

  failed(failureReason: string): void {
    const { name } = this;
    this.activity.notice({
      level: 'error',
      member: name,
      text: `${name} failed: ${failureReason}`,
    });
    this.background.track(this.#notify(randomUUID(), { idleReason: 'failed', failureReason }));
  }

  async #notify(
    id: string,
    fields: Omit<StructuredMessage<'idle_notification'>, 'type'>,
  ): Promise<void> {
    const summary = this.peerMessages.splice(0).join('\n') || undefined;
    if (this.name === LEAD || !this.config.member(LEAD)) return;
    await this.mailer.post(this.name, LEAD, id, { type: 'idle_notification', ...fields, summary });
  }
}
