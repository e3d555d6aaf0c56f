import type { Settings } from '../../../shared/project/settings';
import type { CostOf, UsageRecord } from '../../../shared/agent/usage';
import { KeyedMutex } from '../../lib/concurrency';
import type { TeamStore } from '../../store/team-store';
import type { Spent } from './budget';
import { CostTotals } from './cost-totals';

/** Stores a team's model calls, and knows what they have cost over all of its runs. */
export class Spending {
  hasCalls = false;
  /** It is current once `review` resolves. */
  spent: Spent = { cost: 0, unpricedCalls: 0 };
  readonly #totals: CostTotals;
  readonly #mutex = new KeyedMutex();
  #prices: Settings['prices'] = {};

  constructor(
    private readonly journal: TeamStore['usage'],
    private readonly costOf: CostOf,
    private readonly readSettings: () => Promise<Settings>,
  ) {
    this.#totals = new CostTotals(costOf);
  }

  start({ prices }: Settings): Promise<void> {
    this.#prices = prices;
    return this.#mutex.take(async () => this.#add(await this.journal.readAll()));
  }

  count(call: Omit<UsageRecord, 'cost'> & { cost?: number }): Promise<void> {
    return this.#mutex.take(async () => {
      const cost = call.cost ?? (call.engine ? null : this.costOf(call.model, call, this.#prices));
      const record = { ...call, cost };
      await this.#add([record]);
      await this.journal.append(record);
    });
  }

  /** Takes up the prices that the user has entered since. */
  async review(): Promise<void> {
    const { prices } = await this.readSettings();
    await this.#mutex.take(() => {
      this.#prices = prices;
      return this.#add([]);
    });
  }

  async #add(records: UsageRecord[]): Promise<void> {
    for (const record of records) this.#totals.add(record);
    this.hasCalls ||= records.length > 0;
    this.spent = (await this.#totals.at(this.#prices)).spent;
  }
}
