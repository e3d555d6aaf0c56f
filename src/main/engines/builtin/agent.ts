import { messageOf } from '../../../shared/errors';
import { Calls } from './calls';
import { Conversation } from './history/conversation';
import { Replies } from './replies';
import { endsTurn, QUIT, sequelOf } from './stop';
import type { AgentOptions, Letter, TurnEnd } from './types';

export { QUIT };

/** Replies in a row that stop short, after which asking again only costs money. */
const MAX_SHORT_REPLIES = 5;

/** One conversation with a model, kept in a transcript. It knows nothing of teams. */
export class Agent {
  readonly #replies: Replies;
  /** The storing and acknowledging of the last letters, which goes on beside the request. */
  #delivery: Promise<void> = Promise.resolve();

  private constructor(
    private readonly conversation: Conversation,
    private readonly options: AgentOptions,
  ) {
    this.#replies = new Replies(conversation, options);
  }

  static async open(options: AgentOptions): Promise<Agent> {
    return new Agent(await Conversation.open(options.path), options);
  }

  /** Between turns: the last one was cut off by a crash or a quit. */
  get unfinished(): boolean {
    return this.conversation.owesReply && !this.conversation.halted;
  }

  /** Between turns: the last one did not end, for whatever reason, and `runTurn` takes it up. */
  get owesReply(): boolean {
    return this.conversation.owesReply;
  }

  /** Between turns: the last one was ended on purpose. */
  get wasInterrupted(): boolean {
    return this.conversation.halted === 'interrupt';
  }

  get lastText(): string {
    return this.conversation.lastText;
  }

  /** Changes with each turn that ends as `done`, and survives a restart. Empty before the first. */
  get turnId(): string {
    return this.conversation.turnId;
  }

  /** The newest of its type that the model can still see. */
  lastLetter(type: string): Letter | undefined {
    return this.conversation.lettersFrom(0).findLast((letter) => letter.type === type);
  }

  hasSeen(letterId: string): boolean {
    return this.conversation.seen.has(letterId);
  }

  /** For the chat log only: the model never sees it. */
  note(text: string, isError?: boolean): Promise<void> {
    return this.conversation.record([
      { type: 'note', text: this.options.model.redact(text), isError },
    ]);
  }

  /** Waits until all that was recorded is stored. */
  close(): Promise<void> {
    return this.conversation.flush();
  }

  /**
   * Works until the model has had its last word. With no new mail and nothing to continue, it makes
   * no request. After `failed` or `interrupted`, calling it again retries.
   */
  async runTurn(signal: AbortSignal): Promise<TurnEnd> {
    const calls = new Calls(this.conversation, this.options, signal);
    let end: TurnEnd;
    try {
      end = await this.#work(calls, signal).finally(() => this.#finishDelivery());
    } catch (error) {
      const reason = this.options.model.redact(messageOf(error));
      end = signal.aborted ? { kind: 'interrupted' } : { kind: 'failed', reason, error };
    }
    const quitting = end.kind === 'interrupted' && signal.reason === QUIT;
    if (end.kind !== 'done' && !quitting && this.conversation.owesReply) {
      const isError = end.kind === 'failed';
      const text = end.kind === 'failed' ? end.reason : 'Interrupted.';
      // If the disk is what failed, this is stored with the next entry.
      await this.conversation
        .record([...calls.abandon(), { type: 'halt', text, isError }])
        .catch(() => undefined);
    }
    return end;
  }

  async #work(calls: Calls, signal: AbortSignal): Promise<TurnEnd> {
    const { conversation } = this;
    let shortReplies = 0;
    let trouble: string | undefined;
    for (;;) {
      signal.throwIfAborted();
      if (conversation.openCalls.size > 0) {
        await calls.settle((await this.#replies.target()).limits.contextWindow);
      }
      const reason = trouble ?? calls.repeats.verdict;
      if (reason !== undefined) return { kind: 'failed', reason };

      await this.#takeMail();
      if (!conversation.owesReply) return { kind: 'done', text: conversation.lastText };
      const { reply, explanation } = await this.#replies.next(signal);
      if (endsTurn(reply)) return { kind: 'done', text: conversation.lastText };

      const sequel = sequelOf(reply);
      shortReplies = sequel.whole && sequel.nudge === undefined ? 0 : shortReplies + 1;
      if (reply.stop === 'refusal') {
        trouble = `The model refused to go on${explanation ? ` (${explanation})` : ''}: reword the request, or choose another model.`;
      } else if (shortReplies >= MAX_SHORT_REPLIES) {
        trouble = `${sequel.trouble ?? 'The reply stopped short'} ${shortReplies} times in a row: ask for smaller steps, or choose another model.`;
      }
    }
  }

  /** Letters are acknowledged only once they are on disk; one that was there already is not shown again. */
  async #takeMail(): Promise<void> {
    const { mailbox, model } = this.options;
    await this.#finishDelivery();
    const letters = await mailbox.take();
    if (letters.length === 0) return;

    const fresh = new Map<string, Letter>();
    for (const letter of letters) if (!this.hasSeen(letter.id)) fresh.set(letter.id, letter);
    // The client knows the key that it must hide only once it has been asked something.
    if (fresh.size > 0) await this.#replies.target();
    const drafts = [...fresh.values()].map((letter) => ({
      type: 'letter' as const,
      letter: { ...letter, text: model.redact(letter.text) },
    }));
    this.#delivery = this.conversation
      .record(drafts, { sync: true })
      .then(() => mailbox.acknowledge(letters.map(({ id }) => id)));
    // A failure surfaces in #finishDelivery.
    this.#delivery.catch(() => undefined);
  }

  async #finishDelivery(): Promise<void> {
    const delivery = this.#delivery;
    this.#delivery = Promise.resolve();
    await delivery;
  }
}
