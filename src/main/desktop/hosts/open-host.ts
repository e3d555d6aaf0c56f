import { randomUUID } from 'node:crypto';
import type { ApiEvent, Call } from '../../../shared/contract';
import type { HostView } from '../../../shared/hosts/host-teams';
import type { Connection, HostConnection } from '../../client/connection';
import { connectToHost } from '../../client/hosts/connection';
import { withForwarding } from '../../client/hosts/forward';
import type { KeyStore } from '../key-store';
import type { Log } from '../log';
import { withWindowIds } from './team-ids';

export interface HostListeners {
  /** Its `view` is new. */
  onChange: () => void;
  /** Any event but those of its teams and needs. */
  onEvent: (event: ApiEvent) => void;
}

/** The window's connection to one host, and what it last heard of that host's teams. */
export class OpenHost {
  view: HostView;
  /** The page has called it, and so may have watches and jobs there. */
  isUsed = false;
  readonly #opened: Promise<{ link: HostConnection; connection: Connection }>;
  /** What has come in events since the teams were last asked for. */
  #heard: Partial<HostView> = {};

  /** It connects once `keys` are there, and nobody waits for that but its own callers. */
  constructor(
    known: Omit<HostView, 'state' | 'session'>,
    readonly keys: Promise<KeyStore>,
    private readonly listeners: HostListeners,
    private readonly log: Log,
  ) {
    this.view = { ...known, session: randomUUID(), state: { status: 'connecting' } };
    this.#opened = keys.then((store) => this.#open(store));
  }

  readonly call = (async (name, input) => {
    this.isUsed = true;
    return (await this.#opened).connection.call(name, input);
  }) as Call;

  async reconnect(): Promise<void> {
    (await this.#opened).link.reconnect();
  }

  async close(): Promise<void> {
    await (await this.#opened).connection.close();
  }

  #open(keys: KeyStore): { link: HostConnection; connection: Connection } {
    const { name } = this.view;
    const link = connectToHost(this.view, process.env);
    const connection = withWindowIds(name, withForwarding(link));
    const hear = (news: Partial<HostView>): void => this.#update(Object.assign(this.#heard, news));
    connection.on((event) => {
      if (event.type === 'teams') hear({ teams: event.teams });
      else if (event.type === 'needs') hear({ needs: event.needs });
      else this.listeners.onEvent(event);
    });
    link.onState((state) => {
      if (state.status !== 'online' || this.view.state.status === 'online') {
        this.#update({ state });
        return;
      }
      // It counts as online once what is shown of it is true.
      void this.#greet(connection, keys)
        .catch((error: unknown) => this.log.error(`Could not read the teams of ${name}`, error))
        .then(() => this.#update({ state: link.state }));
    });
    return { link, connection };
  }

  async #greet({ call }: Connection, { current: key }: KeyStore): Promise<void> {
    this.#heard = {};
    // A server holds a key in memory only, and may have been started anew.
    const [first] = await Promise.all([
      call('teams.watch', {}),
      key && call('runtime.setKey', { key }),
    ]);
    this.view = { ...this.view, ...first, ...this.#heard };
  }

  #update(change: Partial<HostView>): void {
    this.view = { ...this.view, ...change };
    this.listeners.onChange();
  }
}
