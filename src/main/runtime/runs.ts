import type { Runners } from '../team/run/runners';
import type { TeamStore } from '../store/team-store';

/** The runtime's runs. Their code is loaded on first use, so that other commands start quickly. */
export class Runs {
  #loading?: Promise<Runners>;
  #runners?: Runners;
  #closed = false;

  constructor(
    private readonly load: () => Promise<Runners>,
    readonly wakesTeams: boolean,
  ) {}

  runners(): Promise<Runners> {
    return (this.#loading ??= this.load().then(async (runners) => {
      this.#runners = runners;
      // Otherwise a run that was on its way would start, with nobody left to end it.
      if (this.#closed) await this.close();
      return runners;
    }));
  }

  get teamNames(): string[] {
    return this.#runners?.teams ?? [];
  }

  /** Starts a run for what the user just added, if this runtime does so and none is under way. */
  async wake(store: TeamStore): Promise<void> {
    if (!this.wakesTeams) return;
    const { wake } = await import('../team/run/wake');
    await wake(await this.runners(), store);
  }

  /** Teams that the API has refused try again at once. */
  retryAccount(): void {
    this.#runners?.retryAccounts();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#runners?.dispose({ resumes: this.wakesTeams });
  }
}
