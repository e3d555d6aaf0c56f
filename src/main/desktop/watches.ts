import type { ApiCommandName, InputOf, OutputOf } from '../../shared/contract';
import type { Api } from '../api';

type Overview = OutputOf<'teams.watch'>;

/** Passes the page's calls to the API, and knows which watches the page has left open. */
export class Watches {
  /** The call that would end each open watch. */
  private readonly open = new Map<string, [ApiCommandName, InputOf<ApiCommandName>]>();
  private first?: Promise<Overview>;
  private readonly latest: Partial<Overview> = {};

  constructor(private readonly api: Api) {
    api.on((event) => {
      if (event.type === 'teams') this.latest.teams = event.teams;
      if (event.type === 'needs') this.latest.needs = event.needs;
    });
  }

  /** The teams and needs. Notifications depend on this watch, so it outlives every page. */
  async overview(): Promise<Overview> {
    this.first ??= this.api.call('teams.watch', {}).catch((error: unknown) => {
      this.first = undefined;
      throw error;
    });
    return { ...(await this.first), ...this.latest };
  }

  /** `input` has been parsed as that of `name`. `x.unwatch` ends `x.watch` of the same input. */
  call(name: ApiCommandName, input: InputOf<ApiCommandName>): Promise<unknown> {
    if (name === 'teams.watch') return this.overview();
    const ending = name.replace(/\.watch$/, '.unwatch') as ApiCommandName;
    if (ending.endsWith('.unwatch')) {
      const key = JSON.stringify([ending, input]);
      if (name === ending) this.open.delete(key);
      else this.open.set(key, [ending, input]);
    }
    return this.api.call(name, input);
  }

  /** For when the page is gone without having ended its watches. */
  async dropAll(): Promise<void> {
    await Promise.allSettled([...this.open.values()].map((ending) => this.call(...ending)));
  }
}
