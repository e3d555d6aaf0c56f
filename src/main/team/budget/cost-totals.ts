import {
  addUsage,
  NO_USAGE,
  promptTokens,
  type Price,
  type Tokens,
  type Usage,
  type UsageRecord,
} from '../../../shared/agent/usage';
import type { Spent } from './budget';

type Prices = Record<string, Price>;
type CostOf = (
  model: string,
  tokens: Tokens,
  prices: Prices,
) => Promise<number | null> | number | null;

/** Some models charge more for a prompt past one of these sizes. */
const LONG_PROMPTS = [100_000, 200_000];

/** Calls that are priced alike and charged to the same member and task. */
interface Group {
  first: UsageRecord;
  calls: number;
  /** Those for which the server reported no usage. */
  uncounted: number;
  sum: Usage;
  priced?: { prices: string; usage: Usage };
}

export interface Totals {
  team: Usage;
  members: Map<string, Usage>;
  tasks: Record<string, Usage>;
  spent: Spent;
}

/**
 * Adds up model calls as they come, for the budget and for what is shown. Those stored without a
 * cost are priced when asked for, so a price that is entered later counts for them too.
 */
export class CostTotals {
  readonly #groups = new Map<string, Group>();

  constructor(private readonly costOf: CostOf) {}

  add(record: UsageRecord): void {
    const { member, taskId, engine, model, cost, cachesForAnHour } = record;
    const sizes = LONG_PROMPTS.map((size) => promptTokens(record) > size);
    const key = JSON.stringify([
      member,
      taskId,
      engine,
      model,
      cost === null,
      sizes,
      cachesForAnHour,
    ]);
    const { calls = 0, uncounted = 0, sum = NO_USAGE } = this.#groups.get(key) ?? {};
    // No real call is without input or output, so a zero is a count that a gateway left out.
    const isCounted = engine !== undefined || (promptTokens(record) > 0 && record.output > 0);
    this.#groups.set(key, {
      first: record,
      calls: calls + 1,
      uncounted: uncounted + (isCounted ? 0 : 1),
      sum: addUsage(sum, record),
    });
  }

  async at(prices: Prices): Promise<Totals> {
    const spent = { cost: 0, unpricedCalls: 0 };
    const totals: Totals = { team: NO_USAGE, members: new Map(), tasks: {}, spent };
    const pricesKey = JSON.stringify(prices);
    for (const group of this.#groups.values()) {
      if (group.priced?.prices !== pricesKey) {
        group.priced = { prices: pricesKey, usage: await this.#priced(group, prices) };
      }
      const { usage } = group.priced;
      const { member, taskId } = group.first;
      totals.team = addUsage(totals.team, usage);
      totals.members.set(member, addUsage(totals.members.get(member) ?? NO_USAGE, usage));
      if (taskId) totals.tasks[taskId] = addUsage(totals.tasks[taskId] ?? NO_USAGE, usage);
      spent.cost += usage.cost ?? 0;
      spent.unpricedCalls += usage.cost === null ? group.calls : group.uncounted;
    }
    return totals;
  }

  /** A price depends on the size of one call, so the average call is priced, not the sum. */
  async #priced({ first, calls, sum }: Group, prices: Prices): Promise<Usage> {
    if (sum.cost !== null || first.engine) return sum;
    const average = {
      input: sum.input / calls,
      output: sum.output / calls,
      cacheRead: sum.cacheRead / calls,
      cacheWrite: sum.cacheWrite / calls,
      cachesForAnHour: first.cachesForAnHour,
    };
    const cost = await this.costOf(first.model, average, prices);
    return { ...sum, cost: cost === null ? null : cost * calls };
  }
}
