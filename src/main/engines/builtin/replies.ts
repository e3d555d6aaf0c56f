import { isDeepStrictEqual } from 'node:util';
import type { Delta } from '../../../shared/agent/log';
import { QUIT } from '../engine';
import { canCompact, compact, contextSize, roomFor } from './history/compaction';
import type { Conversation } from './history/conversation';
import { isModelError } from './model/errors';
import { tokensOf } from './model/stream';
import { PartialReply } from '../log/partial-reply';
import {
  forAnHour,
  paramsFor,
  type Setup,
  setupOf,
  type ModelChoice,
  withBreakpoints,
} from './request';
import { INTERRUPTED } from '../log/stop';
import type { Draft, EntryOf } from '../log/transcript';
import type { AgentOptions } from './types';

type Reply = Draft<EntryOf<'reply'>>;

interface Answer {
  reply: Reply;
  /** The API's own, for a refusal. */
  explanation?: string;
}

/** One refusal does not prove that the window is tiny, so what is learned from it has a floor. */
const SMALLEST_LEARNED_WINDOW = 16_000;

const CACHE_MS = 5 * 60_000;

/** Its cache ran out once in this context, within the hour that the dearer kind would have lasted. */
function hasWaitedLong({ entries }: Conversation): boolean {
  const times = entries.flatMap(({ type, at }) => (type === 'reply' ? at : []));
  return times.some((at, index) => {
    const wait = (times[index + 1] ?? Date.now()) - at;
    return wait > CACHE_MS && wait < 12 * CACHE_MS;
  });
}

/** Gets the model's next reply, making room for it first if need be. */
export class Replies {
  readonly #setup: Setup;
  /** By model: a size that the API has refused, though the model was said to take more. */
  readonly #learnedWindows = new Map<string, number>();
  #hasHourCache = true;

  constructor(
    private readonly conversation: Conversation,
    private readonly options: AgentOptions,
  ) {
    this.#setup = setupOf(options.system, options.tools);
    options.log.onCompaction(() => options.tools.forEach((tool) => tool.onCompaction?.()));
  }

  async target(): Promise<ModelChoice> {
    const { model, effort } = this.options.settings();
    const limits = await this.options.model.limits(model);
    const learned = this.#learnedWindows.get(model) ?? Infinity;
    const contextWindow = Math.min(limits.contextWindow, learned);
    return { model, limits: { ...limits, contextWindow }, effort };
  }

  /** The reply is recorded before it is returned. */
  async next(signal: AbortSignal): Promise<Answer> {
    const { conversation } = this;
    const last = conversation.entries.findLast((entry) => entry.type === 'reply');
    const ranOut = last?.stop === 'model_context_window_exceeded';
    const room = roomFor((await this.target()).limits, this.#setup, this.options.compactAt);
    const full = contextSize(conversation, this.#setup) - this.#setup.tokens > room;
    if ((ranOut || full) && canCompact(conversation)) await this.#compact(signal, ranOut);

    let answer: Answer;
    try {
      answer = await this.#askWithFallback(signal);
    } catch (error) {
      if (!isModelError(error, 'context') || !canCompact(conversation)) throw error;
      const refused = contextSize(conversation, this.#setup);
      const floor = Math.max(SMALLEST_LEARNED_WINDOW, this.#setup.tokens * 4);
      if (refused >= floor) this.#learnedWindows.set(this.options.settings().model, refused);
      await this.#compact(signal, true);
      answer = await this.#ask(signal, false);
    }
    await conversation.record([answer.reply]);
    return answer;
  }

  async #compact(signal: AbortSignal, overflowed: boolean): Promise<void> {
    const { model: client, briefing, compactAt } = this.options;
    const job = { ...(await this.target()), client, setup: this.#setup, signal };
    await compact(this.conversation, { ...job, briefing, compactAt, overflowed });
  }

  /**
   * An image that the API cannot read, or thinking from another account, would have every later
   * request refused too. So a refused request gets one more try without either.
   */
  async #askWithFallback(signal: AbortSignal): Promise<Answer> {
    try {
      return await this.#ask(signal, false);
    } catch (error) {
      if (!isModelError(error, 'rejected')) throw error;
      const history = (bare: boolean): Promise<unknown> =>
        this.conversation.history(this.#setup.digest, bare);
      if (isDeepStrictEqual(await history(false), await history(true))) throw error;
      return this.#ask(signal, true);
    }
  }

  async #ask(signal: AbortSignal, bare: boolean): Promise<Answer> {
    const { conversation, options } = this;
    const setup = this.#setup;
    const target = await this.target();
    const messages = withBreakpoints(await conversation.history(setup.digest, bare));
    const usual = paramsFor(target, setup, messages, contextSize(conversation, setup));
    const isForAnHour = this.#hasHourCache && (!!options.waitsLong || hasWaitedLong(conversation));
    const params = isForAnHour ? forAnHour(usual) : usual;
    const origin = { type: 'reply', model: target.model, setup: setup.digest } as const;

    const partial = new PartialReply();
    const onDelta = (delta: Delta): void => {
      if (!signal.aborted) partial.add(delta);
      options.onDelta(delta);
    };
    try {
      const message = await options.model.send({ purpose: 'turn', params, signal, onDelta });
      const { input, cacheRead, cacheWrite, output } = tokensOf(message.usage);
      const sent = input + cacheRead + cacheWrite;
      // A server that counts only its output says nothing about the size of the context.
      const tokens = sent > 0 ? sent + output : 0;
      const reply: Reply = {
        ...origin,
        content: message.content,
        stop: message.stop_reason,
        tokens,
      };
      if (bare) reply.bare = true;
      return { reply, explanation: message.stop_details?.explanation ?? undefined };
    } catch (error) {
      if (isForAnHour && isModelError(error, 'cache_lifetime')) {
        this.#hasHourCache = false;
        return this.#ask(signal, bare);
      }
      // The user's next message is often about what they saw.
      if (signal.aborted && signal.reason !== QUIT && partial.blocks.length > 0) {
        await conversation.record([
          { ...origin, content: partial.blocks, stop: INTERRUPTED, tokens: 0 },
        ]);
      }
      throw error;
    }
  }
}
