import { addUsage, NO_USAGE, type Price, type Usage, type UsageRecord } from '../../shared/usage';
import type * as PriceList from '../engines/builtin/model/prices';

/** The list is large, and the records of Kumiki's own teams seldom need it. */
const priceList = (): Promise<typeof PriceList> => import('../engines/builtin/model/prices');

/** Some models charge more for a prompt past one of these sizes. */
const LONG_PROMPTS = [100_000, 200_000];

/** Calls that are priced alike and charged to the same member and task. */
interface Group {
  first: UsageRecord;
  calls: number;
  sum: Usage;
  priced?: { prices: string; usage: Usage };
}

interface Totals {
  team: Usage;
  members: Map<string, Usage>;
  tasks: Record<string, Usage>;
  /** How full each member's context was after its last reply, from 0 to 1. */
  contexts: Map<string, number>;
}

const promptOf = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite;

/** Adds up model calls as they come. Those stored without a cost are priced when asked for. */
export class Tally {
  readonly #groups = new Map<string, Group>();
  readonly #lastTurns = new Map<string, UsageRecord>();

  add(record: UsageRecord): void {
    const { member, taskId, model, cost } = record;
    const key = JSON.stringify([
      member,
      taskId,
      model,
      cost === null,
      LONG_PROMPTS.map((size) => promptOf(record) > size),
    ]);
    const { calls, sum } = this.#groups.get(key) ?? { calls: 0, sum: NO_USAGE };
    this.#groups.set(key, { first: record, calls: calls + 1, sum: addUsage(sum, record) });
    if (record.purpose === 'turn' && record.at >= (this.#lastTurns.get(member)?.at ?? 0)) {
      this.#lastTurns.set(member, record);
    }
  }

  async totals(prices: Record<string, Price>): Promise<Totals> {
    const totals: Totals = {
      team: NO_USAGE,
      members: new Map(),
      tasks: {},
      contexts: await this.#contexts(),
    };
    const pricesKey = JSON.stringify(prices);
    for (const group of this.#groups.values()) {
      if (group.priced?.prices !== pricesKey) {
        group.priced = { prices: pricesKey, usage: await priced(group, prices) };
      }
      const { usage } = group.priced;
      const { member, taskId } = group.first;
      totals.team = addUsage(totals.team, usage);
      totals.members.set(member, addUsage(totals.members.get(member) ?? NO_USAGE, usage));
      if (taskId) totals.tasks[taskId] = addUsage(totals.tasks[taskId] ?? NO_USAGE, usage);
    }
    return totals;
  }

  async #contexts(): Promise<Totals['contexts']> {
    const contexts = new Map<string, number>();
    for (const [member, last] of this.#lastTurns) {
      const window = (last.contextWindow ??=
        (await priceList()).knownSizes(last.model).contextWindow ?? 0);
      if (window > 0) contexts.set(member, Math.min(1, (promptOf(last) + last.output) / window));
    }
    return contexts;
  }
}

/** A price depends on the size of one call, so the average call is priced, not the sum. */
async function priced({ first, calls, sum }: Group, prices: Record<string, Price>): Promise<Usage> {
  if (sum.cost !== null) return sum;
  const average = {
    input: sum.input / calls,
    output: sum.output / calls,
    cacheRead: sum.cacheRead / calls,
    cacheWrite: sum.cacheWrite / calls,
  };
  const cost = (await priceList()).costOf(first.model, average, prices);
  return { ...sum, cost: cost === null ? null : cost * calls };
}
