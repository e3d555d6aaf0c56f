import { addAbortListener } from 'node:events';
import { BUILTIN } from '../../../shared/agent/engines';
import { overrunTitle } from '../../../shared/request';
import type { EngineEvent, Spender } from '../../engines/engine';
import type { Background } from '../background';
import type { Changes } from '../changes';
import type { LiveConfig } from '../live-config';
import type { Statuses } from '../statuses';
import type { AccountStatus } from './account-status';
import type { BudgetGuard } from './budget-guard';
import type { Spending } from './spending';

/** Counts every model call of a team, and holds those that must not be made now. */
export class Meter {
  constructor(
    private readonly parts: {
      spending: Spending;
      budget: BudgetGuard;
      account: AccountStatus;
      config: LiveConfig;
      statuses: Statuses;
      background: Background;
      changes: Changes;
    },
  ) {}

  spenderFor(member: string, engine: string): Spender {
    return {
      maySpend: (signal, { isRetry } = { isRetry: false }) => this.#hold(member, signal, isRetry),
      report: (event) => this.#hear(member, engine, event),
    };
  }

  async #hold(member: string, signal: AbortSignal, isRetry: boolean): Promise<void> {
    const { budget, account, statuses, changes } = this.parts;
    for (;;) {
      await budget.review();
      const detail = this.#reasonToWait(isRetry);
      if (!detail) break;
      budget.askIfSpent();
      await statuses.showing(member, { state: 'waiting', detail }, () =>
        changes.until(() => this.#reasonToWait(isRetry) !== detail, signal),
      );
    }
    signal.throwIfAborted();
    if (!isRetry) account.tried();
  }

  #reasonToWait(isRetry: boolean): string | undefined {
    const { budget, account, config, background } = this.parts;
    if (background.halted) return 'The run is ending';
    if (config.current.paused) return 'The team is paused';
    if (budget.overrun) return overrunTitle(budget.overrun);
    // A call that is trying a refused account again must not wait for itself.
    return account.isRefused && !isRetry ? 'The API refuses the account' : undefined;
  }

  #hear(member: string, engine: string, event: EngineEvent): void {
    const { spending, account, statuses, background } = this.parts;
    if (event.type === 'answered') account.accepted();
    if (event.type === 'refused') account.refused(event.error);
    if (event.type === 'retrying') {
      const { reason: detail, at: retryAt, over } = event;
      addAbortListener(over, statuses.show(member, { state: 'retrying', detail, retryAt }));
    }
    if (event.type === 'usage') {
      const { tokens, model, purpose, cost, contextWindow } = event;
      const taskId = statuses.of(member)?.taskId;
      const call = { ...tokens, at: Date.now(), member, taskId, model, purpose, contextWindow };
      background.track(
        spending.count({ ...call, cost, engine: engine === BUILTIN ? undefined : engine }),
      );
    }
  }
}
