import type { TurnEnd } from '../engine';
import { takeTurn } from '../turn';
import { Calls } from './calls';
import { Conversation } from './history/conversation';
import { Replies } from './replies';
import { endsTurn, handlingOf } from '../log/stop';
import type { AgentOptions } from './types';

/** Replies in a row that stop short, after which asking again only costs money. */
const MAX_SHORT_REPLIES = 5;

/** The loop: asks a model, runs its calls, and asks again until it has had its last word. */
export class Agent {
  readonly #conversation: Conversation;
  readonly #replies: Replies;

  constructor(private readonly options: AgentOptions) {
    this.#conversation = new Conversation(options.log);
    this.#replies = new Replies(this.#conversation, options);
  }

  runTurn(signal: AbortSignal): Promise<TurnEnd> {
    const calls = new Calls(this.#conversation, this.options, signal);
    return takeTurn(this.options, signal, {
      work: () => this.#work(calls, signal),
      abandon: () => calls.abandon(),
      redact: this.options.model.redact,
    });
  }

  async #work(calls: Calls, signal: AbortSignal): Promise<void> {
    const { log, mail } = this.options;
    let shortReplies = 0;
    let trouble: string | undefined;
    for (;;) {
      signal.throwIfAborted();
      if (this.#conversation.openCalls.size > 0) {
        await calls.settle((await this.#replies.target()).limits.contextWindow);
        // A call has ended the turn. Mail that only rides along is no reason for another request.
        if (!log.owesReply) return;
      }
      const reason = trouble ?? calls.repeats.verdict;
      if (reason !== undefined) throw new Error(reason);

      await mail.take((text) => this.#redact(text));
      if (!log.owesReply) return;
      const { reply, explanation } = await this.#replies.next(signal);
      if (endsTurn(reply)) return;

      const handling = handlingOf(reply);
      shortReplies = handling.whole && handling.nudge === undefined ? 0 : shortReplies + 1;
      if (reply.stop === 'refusal') {
        trouble = `The model refused to go on${explanation ? ` (${explanation})` : ''}: reword the request, or choose another model.`;
      } else if (shortReplies >= MAX_SHORT_REPLIES) {
        trouble = `${handling.trouble ?? 'The reply stopped short'} ${shortReplies} times in a row: ask for smaller steps, or choose another model.`;
      }
    }
  }

  async #redact(text: string): Promise<string> {
    // The client knows the key that it must hide only once it has been asked something.
    await this.#replies.target();
    return this.options.model.redact(text);
  }
}
