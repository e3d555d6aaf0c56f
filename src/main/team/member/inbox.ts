import { failedWith, KumikiError } from '../../../shared/errors';
import type { Mail } from '../../../shared/messages/mail';
import { LEAD, USER } from '../../../shared/names';
import { progressOf } from '../../../shared/task';
import { contentOf, type StructuredMessage } from '../../../shared/messages/structured-message';
import { answerIn, askMailId, protocolOf, replyMailId } from '../requests/protocols';
import { letterOf } from '../mail/letter';
import { coalesced, KeyedMutex } from '../../lib/concurrency';
import type { ActivityLog } from '../activity-log';
import type { Board } from '../tasks/board';
import type { MemberLog } from '../../store/member-log';
import type { TeamStore } from '../../store/team-store';
import type { Letter } from '../../../shared/messages/letter';

/** `wake` starts a turn, `ride` waits for one, and `drop` never reaches the model. */
type Route = 'wake' | 'ride' | 'drop';

/** The one reader of a member's inbox. It routes each message before the model sees any. */
export class Inbox {
  #letters: Letter[] = [];
  readonly #waking = new WeakSet<Letter>();
  #stale = true;
  readonly #readings = new KeyedMutex();

  constructor(
    private readonly name: string,
    private readonly store: TeamStore,
    private readonly board: Board,
    private readonly activity: ActivityLog,
  ) {}

  /** The file, or what makes its messages count, has changed. */
  invalidate(): void {
    this.#stale = true;
  }

  /** What waits for the model, oldest first. */
  read(): Promise<Letter[]> {
    return this.#readings.take(() =>
      this.#refresh().catch((error: unknown) => {
        this.invalidate();
        throw error;
      }),
    );
  }

  /** Whether a letter that the log lacks starts a turn. */
  async startsTurn(log: MemberLog, stop: { onlyUserWakes: boolean }): Promise<boolean> {
    // These reached the log just before a crash.
    const letters = await this.withdraw((id) => log.hasSeen(id));
    return letters.some(
      (letter) => this.#waking.has(letter) && (!stop.onlyUserWakes || letter.from === USER),
    );
  }

  async acknowledge(ids: string[]): Promise<void> {
    await this.store.mail.acknowledge(this.name, ids);
    this.invalidate();
  }

  /** Gives the letters that are left. */
  async withdraw(isStale: (id: string) => boolean): Promise<Letter[]> {
    const letters = await this.read();
    const stale = letters.map(({ id }) => id).filter(isStale);
    if (stale.length > 0) await this.acknowledge(stale);
    return letters.filter(({ id }) => !isStale(id));
  }

  async #refresh(): Promise<Letter[]> {
    if (!this.#stale) return this.#letters;
    this.#stale = false;
    const letters: Letter[] = [];
    const dropped: string[] = [];
    // What rides along can pile up for a whole run, and stays as it was routed.
    const riding = new Map(
      this.#letters.flatMap((one) => (this.#waking.has(one) ? [] : [[one.id, one]])),
    );
    for (const mail of await this.#peek()) {
      const known = riding.get(mail.id);
      const route = known ? 'ride' : await this.#routeOf(mail);
      if (route === 'drop') {
        dropped.push(mail.id);
        continue;
      }
      const letter = known ?? letterOf(mail);
      letters.push(letter);
      if (route === 'wake') this.#waking.add(letter);
    }
    await this.store.mail.acknowledge(this.name, dropped);
    return (this.#letters = letters);
  }

  /** A damaged inbox is left as it is, and shows in the team's view; its owner works on. */
  async #peek(): Promise<Mail[]> {
    try {
      return await this.store.mail.peek(this.name);
    } catch (error) {
      if (failedWith(error, 'damaged')) return [];
      throw error;
    }
  }

  async #routeOf(mail: Mail): Promise<Route> {
    const content = contentOf(mail);
    if (content.kind === 'text') return 'wake';
    if (content.kind === 'malformed') return this.#ignore(mail, content.problem);
    const { message } = content;
    switch (message.type) {
      case 'notice':
        return message.quiet ? 'ride' : 'wake';
      case 'idle_notification':
        return message.idleReason === 'failed' ? 'wake' : 'ride';
      case 'teammate_terminated':
        return mail.to === LEAD ? 'wake' : 'ride';
      case 'task_assignment': {
        const task = this.board.tasks.get(message.taskId);
        const stands = task?.status === 'in_progress' && task.owner === mail.to;
        return stands && progressOf(task).assignment === mail.id ? 'wake' : 'drop';
      }
      default:
        return this.#routeProtocol(mail, message);
    }
  }

  /** Only the registry says what was asked and answered. A message that claims to is not believed. */
  async #routeProtocol(
    mail: Mail,
    message: Extract<StructuredMessage, { requestId: string }>,
  ): Promise<Route> {
    const registry = this.store.requests;
    const id = message.requestId;
    const request = await registry.get(id);
    const given = answerIn(message);
    if (!given) {
      if (!request || mail.id !== askMailId(id)) {
        return this.#ignore(mail, `There is no request ${id}.`);
      }
      return request.status === 'pending' ? 'wake' : 'drop';
    }
    if (request?.answer?.by === mail.from && mail.id === replyMailId(id)) {
      if (protocolOf(request).awaited) return 'drop';
      // `teammate_terminated` follows at once, and one turn does for both.
      return message.type === 'shutdown_approved' ? 'ride' : 'wake';
    }
    try {
      await registry.answer({ id, by: mail.from, ...given });
    } catch (error) {
      // The registry has logged why it does not count.
      if (!(error instanceof KumikiError)) throw error;
    }
    return 'drop';
  }

  #ignore({ from, to }: Mail, why: string): Route {
    this.activity.notice({
      level: 'warning',
      text: `Ignored a message from ${from} to ${to}. ${why}`,
    });
    return 'drop';
  }
}

/** The user reads in the window or at the terminal, so what they are sent is delivered as a notice. */
export function userMailReader(inbox: Inbox, activity: ActivityLog): () => Promise<void> {
  return coalesced(async () => {
    inbox.invalidate();
    const letters = await inbox.read();
    for (const { from, text, type } of letters) {
      if (!type) activity.notice({ level: 'info', member: from, text: `${from} → you: ${text}` });
    }
    await inbox.acknowledge(letters.map(({ id }) => id));
  });
}
