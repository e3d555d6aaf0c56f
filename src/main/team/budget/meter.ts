import { addAbortListener } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { MemberStatus } from '../../../shared/activity';
import { BUILTIN } from '../../../shared/agent/engines';
import { overrunTitle } from '../../../shared/request';
import type { EngineEvent, Spender } from '../../engines/engine';
import type { Background } from '../background';
import type { Changes } from '../changes';
import type { LiveConfig } from '../live-config';
import type { Statuses } from '../statuses';
import type { AccountStatus } from './account-status';
import type { BudgetGuard } from './budget-guard';
import type { Outages } from './outages';
import type { Spending } from './spending';

/** Counts every model call of a team, and holds those that must not be made now. */
export class Meter {
  constructor(
    private readonly parts: {
      spending: Spending;
      budget: BudgetGuard;
      account: AccountStatus;
      outages: Outages;
      config: LiveConfig;
      statuses: Statuses;
      background: Background;
      changes: Changes;
    },
  ) {}

  spenderFor(member: string, engine: string): Spender {
    return {
      maySpend: (signal, { isRetry } = { isRetry: false }) =>
        this.#hold(member, engine, signal, isRetry),
      report: (event) => this.#hear(member, engine, event),
    };
  }

  async #hold(
    member: string,
    engine: string,
    signal: AbortSignal,
    isRetry: boolean,
  ): Promise<void> {
    const { budget, account, outages, statuses, changes } = this.parts;
    // A call that is trying a refused account again must not wait for itself.
    const needsAccount = engine === BUILTIN && !isRetry;
    const waitNow = (): Pick<MemberStatus, 'detail' | 'retryAt'> | undefined => {
      const detail = this.#reasonToWait(needsAccount);
      return detail ? { detail } : outages.waitOf(member);
    };
    for (;;) {
      await budget.review();
      const wait = waitNow();
      if (!wait) break;
      budget.askIfSpent();
      await statuses.showing(member, { state: 'waiting', ...wait }, () =>
        changes.until(() => !isDeepStrictEqual(waitNow(), wait), signal),
      );
    }
    signal.throwIfAborted();
    if (needsAccount) account.tried();
  }

  #reasonToWait(needsAccount: boolean): string | undefined {
    const { budget, account, config, background } = this.parts;
    if (background.halted) return 'The run is ending';
    if (config.current.paused) return 'The team is paused';
    if (budget.overrun) return overrunTitle(budget.overrun);
    return needsAccount && account.isRefused ? 'The API refuses the account' : undefined;
  }

  #hear(member: string, engine: string, event: EngineEvent): void {
    const { spending, account, outages, statuses, background, changes } = this.parts;
    if (event.type === 'answered') {
      account.answered = true;
      outages.end(member);
      if (engine === BUILTIN) account.accepted();
      changes.changed();
    }
    if (event.type === 'unavailable') outages.begin(member, engine, event);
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
