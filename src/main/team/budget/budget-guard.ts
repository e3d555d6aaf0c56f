import { SYSTEM, USER } from '../../../shared/names';
import { overrunTitle } from '../../../shared/request';
import type { Settings } from '../../../shared/project/settings';
import type { Changes } from '../changes';
import type { LiveConfig } from '../live-config';
import { budgetOf, type Overrun, overrunOf, stillStands } from './budget';
import type { SpendingQuestions } from './questions';
import type { Spending } from './spending';

/** Holds what a team has spent against its budget, and asks the user for more. */
export class BudgetGuard {
  #askedAbout: Overrun | undefined;

  constructor(
    private readonly spending: Spending,
    private readonly questions: SpendingQuestions,
    private readonly config: LiveConfig,
    private readonly settings: Settings,
    private readonly changes: Changes,
  ) {}

  /** It is current once `review` resolves. */
  get overrun(): Overrun | undefined {
    return overrunOf(this.config.current, this.settings, this.spending.spent);
  }

  async start(): Promise<void> {
    await this.spending.start(this.settings);
    await this.questions.withdrawEarlier(
      (request) => request.type === 'budget' && stillStands(request.payload, this.overrun),
    );
    this.changes.onChange(() => {
      const asked = this.#askedAbout;
      if (asked && !stillStands(asked, this.overrun)) this.questions.withdraw('budget');
    });
  }

  async review(): Promise<void> {
    if (budgetOf(this.config.current, this.settings) !== 'none') await this.spending.review();
  }

  askIfSpent(): void {
    const payload = this.overrun;
    if (!payload || this.questions.isOpen('budget')) return;
    this.#askedAbout = payload;
    this.questions.ask(
      { type: 'budget', sender: SYSTEM, target: USER, payload },
      payload.unpricedCalls ? `${overrunTitle(payload)}.` : 'The budget is spent.',
      // A new budget that is spent already is asked about again.
      () => this.askIfSpent(),
    );
  }
}
