import type { ApiCommandName, InputOf, OutputOf } from '../../shared/contract';
import type { Api } from '../runtime';

type Overview = OutputOf<'teams.watch'>;

/** Passes the page's calls to the API, and knows which watches the page has left open. */
export class Watches {
  /** The call that would end each open watch. */
  readonly #open = new Map<string, [ApiCommandName, InputOf<ApiCommandName>]>();
  #first?: Promise<Overview>;
  readonly #latest: Partial<Overview> = {};

  constructor(private readonly api: Api) {
    api.on((event) => {
      if (event.type === 'teams') this.#latest.teams = event.teams;
      if (event.type === 'needs') this.#latest.needs = event.needs;
    });
  }

  /** The teams and needs. Notifications depend on this watch, so it outlives every page. */
  async overview(): Promise<Overview> {
    this.#first ??= this.api.call('teams.watch', {}).catch((error: unknown) => {
      this.#first = undefined;
      throw error;
    });
    return { ...(await this.#first), ...this.#latest };
  }

  /** `input` has been parsed as the input of `name`. */
  call(name: ApiCommandName, input: InputOf<ApiCommandName>): Promise<unknown> {
    if (name === 'teams.watch') return this.overview();
    if (name === 'team.watch') this.#open.set(JSON.stringify(input), ['team.unwatch', input]);
    if (name === 'log.watch') this.#open.set(JSON.stringify(input), ['log.unwatch', input]);
    if (name === 'team.unwatch' || name === 'log.unwatch') this.#open.delete(JSON.stringify(input));
    // There is one such watch at a time, and asking for no repository ends it.
    if (name === 'worktree.watch') this.#open.set(name, [name, {}]);
    return this.api.call(name, input);
  }

  /** For when the page is gone without having ended its watches. */
  async dropAll(): Promise<void> {
    const endings = [...this.#open.values()];
    this.#open.clear();
    await Promise.allSettled(endings.map((ending) => this.api.call(...ending)));
  }
}
