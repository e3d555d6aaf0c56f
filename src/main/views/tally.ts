import { type Price, promptTokens, type UsageRecord } from '../../shared/agent/usage';
import type * as PriceList from '../engines/builtin/model/prices';
import { CostTotals, type Totals } from '../team/budget/cost-totals';

/** The list is large, and the records of Kumiki's own teams seldom need it. */
const priceList = (): Promise<typeof PriceList> => import('../engines/builtin/model/prices');

/** How full each member's context was after its last reply, from 0 to 1. */
type Contexts = Map<string, number>;

/** What is shown of a team's model calls. */
export class Tally {
  readonly #costs = new CostTotals(async (...call) => (await priceList()).costOf(...call));
  readonly #lastTurns = new Map<string, UsageRecord>();

  add(record: UsageRecord): void {
    this.#costs.add(record);
    const { member, purpose, at } = record;
    if (purpose === 'turn' && at >= (this.#lastTurns.get(member)?.at ?? 0)) {
      this.#lastTurns.set(member, record);
    }
  }

  async totals(prices: Record<string, Price>): Promise<Totals & { contexts: Contexts }> {
    const contexts: Contexts = new Map();
    for (const [member, last] of this.#lastTurns) {
      // An outside engine may report the sum of a turn's requests, which is no size of a context.
      if (last.engine) last.contextWindow ??= 0;
      const window = (last.contextWindow ??=
        (await priceList()).knownSizes(last.model).contextWindow ?? 0);
      const used = promptTokens(last) + last.output;
      if (window > 0) contexts.set(member, Math.min(1, used / window));
    }
    return { ...(await this.#costs.at(prices)), contexts };
  }
}
