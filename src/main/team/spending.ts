import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../../shared/settings';
import type { UsageRecord } from '../../shared/usage';
import { costOf } from '../agent/model/prices';
import type { Model } from '../agent/types';
import { Turns } from '../store/turns';
import { requirePrices } from './budget';
import type { Run } from './run';

/** What a team's model calls have cost, over all of its runs. */
export class Spending {
  /** In US dollars. It is up to date once `review` has resolved. */
  total = 0;
  /** The API has begun a reply, in this run or an earlier one. */
  hasCalls = false;
  #prices: Settings['prices'];
  readonly #turns = new Turns();

  constructor(
    private readonly run: Run,
    private readonly models: Pick<Model, 'limits'>,
  ) {
    this.#prices = run.context.settings.prices;
  }

  get overBudget(): boolean {
    return this.total >= (this.run.config.options.budget ?? Infinity);
  }

  start(): Promise<void> {
    return this.#turns.take(() => this.#addUp());
  }

  count(call: Omit<UsageRecord, 'cost' | 'contextWindow'>): Promise<void> {
    return this.#turns.take(async () => {
      const cost = costOf(call.model, call, this.#prices);
      this.total += cost ?? 0;
      const { contextWindow } = await this.models.limits(call.model);
      await this.run.store.usage.append({ ...call, cost, contextWindow });
    });
  }

  /**
   * Before a call. A budget and the price that it needs can both be set in mid-run, so under a
   * budget the prices are read afresh, and a model with none is refused.
   */
  async review(model: string): Promise<void> {
    if (this.run.config.options.budget === undefined) return;
    await this.#turns.take(async () => {
      const settings = await this.run.context.host.home.readSettings();
      requirePrices(this.run.config.options, [model], settings);
      if (isDeepStrictEqual(settings.prices, this.#prices)) return;
      this.#prices = settings.prices;
      await this.#addUp();
    });
  }

  async #addUp(): Promise<void> {
    const records = await this.run.store.usage.readAll();
    this.hasCalls = records.length > 0;
    this.total = records.reduce(
      (sum, record) => sum + (record.cost ?? costOf(record.model, record, this.#prices) ?? 0),
      0,
    );
  }
}
