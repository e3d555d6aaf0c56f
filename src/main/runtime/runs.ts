import type { Runner } from '../team/run/runner';
import type { TeamStore } from '../store/team-store';

/** The runtime's runs. Their code is loaded on first use, so that other commands start quickly. */
export class Runs {
  #loading?: Promise<Runner>;
  #runner?: Runner;
  #closed = false;

  constructor(
    private readonly load: () => Promise<Runner>,
    readonly wakesTeams: boolean,
  ) {}

  runner(): Promise<Runner> {
    return (this.#loading ??= this.load().then(async (runner) => {
      this.#runner = runner;
      // Otherwise a run that was on its way would start, with nobody left to end it.
      if (this.#closed) await this.close();
      return runner;
    }));
  }

  get teamNames(): string[] {
    return this.#runner?.teams ?? [];
  }

  /** Starts a run for what the user just added, if this runtime does so and none is under way. */
  async wake(store: TeamStore, cause?: 'message'): Promise<void> {
    if (!this.wakesTeams) return;
    const { wake } = await import('../team/run/commands/wake');
    await wake(await this.runner(), store, cause);
  }

  /** Teams that the API has refused try again at once. */
  retryAccount(): void {
    this.#runner?.retryAccounts();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#runner?.dispose({ resumes: this.wakesTeams });
  }
}
