import { app } from 'electron';
import type { ApiEvent } from '../../../shared/contract';
import { KumikiError } from '../../../shared/errors';
import type { HostView } from '../../../shared/hosts/host-teams';
import type { Host } from '../../../shared/hosts/hosts';
import { HostList } from '../../client/hosts/list';
import { KeyedMutex } from '../../lib/concurrency';
import { KeyStore } from '../key-store';
import type { Log } from '../log';
import type { OpenHost } from './open-host';

/** Keeps a connection to each host of the list, whichever process changes that. */
export class Hosts {
  readonly list = new HostList(process.env);
  readonly #open = new Map<string, OpenHost>();
  readonly #listeners = new Set<() => void>();
  readonly #changing = new KeyedMutex();
  readonly #watch = this.list.watch(() => void this.refresh().catch(this.#logFailure));

  /** No host is dialled before `hasEnvironment`, since ssh needs the user's agent and PATH. */
  constructor(
    private readonly hasEnvironment: Promise<void>,
    private readonly onEvent: (event: ApiEvent) => void,
    private readonly log: Log,
  ) {
    this.#watch.then(() => this.refresh()).catch(this.#logFailure);
  }

  get views(): HostView[] {
    return Array.from(this.#open.values(), ({ view }) => view);
  }

  onChange(listener: () => void): void {
    this.#listeners.add(listener);
  }

  async get(name: string): Promise<OpenHost> {
    // A connection that is being replaced would take the caller's watches along.
    await (this.#open.has(name) ? this.#changing.take(() => Promise.resolve()) : this.refresh());
    const host = this.#open.get(name);
    if (!host) throw new KumikiError('not_found', `There is no host named "${name}".`);
    return host;
  }

  /** Reads the list. The hosts that `isDue` picks get a new connection, and keep what they show. */
  refresh(isDue: (host: OpenHost) => boolean = () => false): Promise<void> {
    return this.#changing.take(async () => {
      const listed = await this.list.read();
      for (const [name, open] of this.#open) {
        if (listed.some((host) => isSameMachine(host, open.view))) continue;
        this.#open.delete(name);
        void open.close();
        await (await open.keys).forget();
      }
      for (const host of listed) {
        const open = this.#open.get(host.name);
        if (open && open.view.installed === host.installed && !isDue(open)) continue;
        void open?.close();
        this.#open.set(host.name, await this.#connect(host, open));
      }
      this.#announce();
    });
  }

  async close(): Promise<void> {
    await this.#watch.then((stop) => stop()).catch(this.#logFailure);
    await this.#changing.take(() =>
      Promise.all(Array.from(this.#open.values(), (open) => open.close())),
    );
  }

  async #connect(host: Host, before?: OpenHost): Promise<OpenHost> {
    const { OpenHost } = await import('./open-host');
    const { teams = [], needs = [] } = before?.view ?? {};
    const keys =
      before?.keys ??
      this.hasEnvironment.then(() => KeyStore.open(app.getPath('userData'), this.log, host));
    const listeners = { onChange: this.#announce, onEvent: this.onEvent };
    return new OpenHost({ ...host, teams, needs }, keys, listeners, this.log);
  }

  readonly #announce = (): void => this.#listeners.forEach((listener) => listener());

  readonly #logFailure = (error: unknown): void =>
    this.log.error('Could not read the hosts', error);
}

const isSameMachine = (a: Host, b: Host): boolean => a.name === b.name && a.via === b.via;
