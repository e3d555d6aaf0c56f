import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../../shared/settings';
import type { UsageRecord } from '../../../shared/usage';
import { costOf } from '../../engines/builtin/model/prices';
import type { Model } from '../../engines/builtin/types';
import type { TeamStore } from '../../store/team-store';
import { KeyedMutex } from '../../lib/concurrency';
import type { Spent } from './budget';

type Prices = Settings['prices'];

/** What a team's model calls have cost, over all of its runs. It is current once `review` resolves. */
export class Spending implements Spent {
  calls = 0;
  cost = 0;
  unpricedCalls = 0;
  readonly #turns = new KeyedMutex();

  constructor(
    private readonly journal: TeamStore['usage'],
    private readonly models: Pick<Model, 'limits'>,
    private prices: Prices,
  ) {}

  start(): Promise<void> {
    return this.#turns.take(() => this.#addUp());
  }

  count(call: Omit<UsageRecord, 'cost' | 'contextWindow'>): Promise<void> {
    return this.#turns.take(async () => {
      const record = { ...call, cost: costOf(call.model, call, this.prices) };
      this.#add(record);
      const { contextWindow } = await this.models.limits(call.model);
      await this.journal.append({ ...record, contextWindow });
    });
  }

  /** A price that is entered in mid-run also counts for the calls that had none. */
  review(prices: Prices): Promise<void> {
    return this.#turns.take(async () => {
      if (isDeepStrictEqual(prices, this.prices)) return;
      this.prices = prices;
      await this.#addUp();
    });
  }

  #add(record: UsageRecord): void {
    const cost = record.cost ?? costOf(record.model, record, this.prices);
    // No real call is without input or output, so a zero is a count that a gateway left out.
    const isCounted = record.input + record.cacheRead + record.cacheWrite > 0 && record.output > 0;
    this.calls++;
    this.cost += cost ?? 0;
    if (cost === null || !isCounted) this.unpricedCalls++;
  }

  async #addUp(): Promise<void> {
    const records = await this.journal.readAll();
    this.calls = this.cost = this.unpricedCalls = 0;
    for (const record of records) this.#add(record);
  }
}
