import { z } from 'zod';
import type { Seat } from '../engine';
import type { Launched } from './launch';
import { type ModelUsage, modelUsageSchema } from './messages';

/** On a plan, Claude Code asks Anthropic for the plan's limits whenever it is asked for its totals. */
const PLAN_PAUSE_MS = 30_000;

const answerSchema = z.object({ session: z.object({ model_usage: modelUsageSchema }) });

/** Turns the running totals of one Claude Code process into what each reply added. */
export class UsageTotals {
  #counted: ModelUsage = {};
  #uncountedReplies = 0;
  #askedAt = 0;

  constructor(
    private readonly launched: Pick<Launched, 'channel' | 'isOnPlan'>,
    private readonly report: Seat['report'],
  ) {}

  /** A resumed conversation may begin with the totals of the process before. */
  async skipEarlier(): Promise<void> {
    this.#counted = await this.#ask();
  }

  /** So that a budget holds within a turn, and a crash loses no cost. */
  async afterReply(): Promise<void> {
    this.#uncountedReplies++;
    if (this.launched.isOnPlan && Date.now() - this.#askedAt < PLAN_PAUSE_MS) return;
    this.#askedAt = Date.now();
    this.count(await this.#ask());
  }

  count(totals: ModelUsage): void {
    for (const [model, total] of Object.entries(totals)) {
      const added = (field: Exclude<keyof typeof total, 'contextWindow' | 'costBasis'>): number =>
        total[field] - (this.#counted[model]?.[field] ?? 0);
      const tokens = {
        input: added('inputTokens'),
        output: added('outputTokens'),
        cacheRead: added('cacheReadInputTokens'),
        cacheWrite: added('cacheCreationInputTokens'),
      };
      if (!Object.values(tokens).some((count) => count > 0)) continue;
      const cost = total.costBasis === 'unknown' ? undefined : added('costUSD');
      // Only one reply's tokens tell how full the context is.
      const contextWindow = this.#uncountedReplies === 1 ? total.contextWindow : undefined;
      this.report({ type: 'usage', model, purpose: 'turn', tokens, cost, contextWindow });
      this.#counted[model] = total;
    }
    this.#uncountedReplies = 0;
  }

  async #ask(): Promise<ModelUsage> {
    const request = { subtype: 'get_usage', skip_behaviors: true };
    return answerSchema.parse(await this.launched.channel.request(request)).session.model_usage;
  }
}
