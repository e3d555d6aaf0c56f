import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ApiCommandName,
  apiCommands,
  type ApiEvent,
  type Call,
} from '../../../shared/contract';
import { eventSchema } from '../../../shared/contract/events';
import { describeIssues, KumikiError } from '../../../shared/errors';
import type { Host, HostState } from '../../../shared/hosts/hosts';
import { type Link, LinkClosed } from '../../lib/link';
import type { HostConnection } from '../connection';
import { envelopeSchema, noParams, welcomeSchema } from '../protocol';
import { garbled, type Offline, offline, offlineError, stopped } from './causes';
import { dialHost } from './dial';
import { HostWatches } from './watches';

/** In heartbeats. */
const MOST_SILENT_BEATS = 3;
const RETRY_MS = { first: 250, most: 15_000 };
/** For its jobs to clear up. The server goes on with that by itself. */
const BYE_WAIT_MS = 5000;

interface PendingCall {
  id: number;
  name: ApiCommandName;
  input: unknown;
  /** It may have reached the host. */
  sent: boolean;
  resolve: (answer: unknown) => void;
  reject: (error: unknown) => void;
}

/** Connects at once. Without `start`, it only joins a server that is running. */
export function connectToHost(
  host: Host,
  env: NodeJS.ProcessEnv,
  { start = true } = {},
): HostConnection {
  return new RemoteConnection(host, env, start);
}

class RemoteConnection implements HostConnection {
  state: HostState = { status: 'connecting' };
  readonly #session = randomUUID();
  readonly #pending = new Set<PendingCall>();
  readonly #watches = new HostWatches();
  readonly #listeners = new Set<(event: ApiEvent) => void>();
  readonly #stateListeners = new Set<(state: HostState) => void>();
  /** Ends the present round of tries. */
  #round = new AbortController();
  #link: Link | undefined;
  /** Of the server's end of the session. */
  #instance: string | undefined;
  #closing: Promise<void> | undefined;
  #calls = 0;
  #lastOutput = 0;

  constructor(
    private readonly host: Host,
    private readonly env: NodeJS.ProcessEnv,
    start: boolean,
  ) {
    void this.#stayConnected(start, this.#round.signal);
  }

  readonly call = (async (name, input) => {
    if (this.#closing) throw this.#closedError();
    if (this.state.status === 'offline' && !name.endsWith('watch')) throw offlineError(this.state);
    const onAnswer = this.#watches.noteCall(name, input);
    if (this.state.status === 'offline') {
      // The host has no watch of a client that is away.
      if (onAnswer) throw offlineError(this.state);
      return undefined;
    }
    const answer = await new Promise((resolve, reject) => {
      const call = { id: ++this.#calls, name, input, sent: false, resolve, reject };
      this.#pending.add(call);
      if (this.#link) void this.#send(this.#link, call);
    });
    onAnswer?.(answer);
    return answer;
  }) as Call;

  readonly on = (listener: (event: ApiEvent) => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly onState = (listener: (state: HostState) => void): (() => void) => {
    this.#stateListeners.add(listener);
    return () => this.#stateListeners.delete(listener);
  };

  readonly reconnect = (): void => {
    if (this.state.status !== 'offline' || this.#closing) return;
    this.#round.abort();
    this.#round = new AbortController();
    this.#setState({ status: 'connecting' });
    void this.#stayConnected(true, this.#round.signal);
  };

  readonly close = (): Promise<void> => (this.#closing ??= this.#leave());

  async #leave(): Promise<void> {
    const bye = this.#link?.request('bye', {}).catch(() => undefined);
    await Promise.race([bye, sleep(BYE_WAIT_MS, null, { ref: false })]);
    this.#round.abort();
    this.#failCalls(() => true, this.#closedError().message);
  }

  #closedError(): KumikiError {
    return new KumikiError('offline', `The connection to ${this.host.name} is closed.`);
  }

  async #stayConnected(start: boolean, signal: AbortSignal): Promise<void> {
    for (let wait = RETRY_MS.first; ; wait = Math.min(wait * 2, RETRY_MS.most)) {
      const dialed = await dialHost(this.host, this.env, { start, signal });
      const state = 'link' in dialed ? await this.#use(dialed, signal) : dialed;
      if (signal.aborted || this.#closing) return;
      if (this.state.status === 'online') [wait, start] = [RETRY_MS.first, true];
      // What the user has stopped, only the user starts again.
      if (state.cause === 'stopped') start = false;
      this.#failCalls(({ sent }) => !sent || !state.retrying, state.message);
      this.#setState(state);
      if (!state.retrying) return;
      if (await sleep(wait, false, { signal }).catch(() => true)) return;
    }
  }

  /** Works over one link until it ends, and says why it did. */
  async #use(
    { link, warning }: { link: Link; warning?: string },
    signal: AbortSignal,
  ): Promise<Offline> {
    const { host } = this;
    let cause: Offline | undefined;
    /** Events that come while the watches catch up are newer than what those read. */
    let held: ApiEvent[] | undefined = [];
    link.keepAlive(MOST_SILENT_BEATS);
    link.answer('stopping', noParams, () => void (cause = stopped(host)));
    link.onEvent((envelope) => {
      const event = this.#checkEvent(envelope);
      if (event && held) held.push(event);
      else if (event) this.#emit(event);
    });
    const release = (missed: ApiEvent[]): void => {
      const events = [...missed, ...(held ?? [])];
      held = undefined;
      for (const event of events) this.#emit(event);
    };

    try {
      const hello = { session: this.#session, outputs: this.#lastOutput };
      const { instance } = welcomeSchema.parse(await link.request('hello', hello));
      if (instance !== this.#instance) {
        this.#instance = instance;
        this.#lastOutput = 0;
        const forgotten = `The connection to ${host.name} was cut, and Kumiki there no longer knows of this command.`;
        this.#failCalls(({ sent, name }) => sent && !apiCommands[name].reads, forgotten);
      }
      const call = (name: ApiCommandName, input: unknown): Promise<unknown> =>
        this.#ask(link, { id: ++this.#calls, name, input });
      release(await this.#watches.restart(call as Call));
      signal.throwIfAborted();
      this.#link = link;
      for (const pending of this.#pending) void this.#send(link, pending);
      this.#setState({ status: 'online', warning });
    } catch (error) {
      release([]);
      link.close(error instanceof LinkClosed ? 'closed' : 'garbled');
    }

    const end = await link.ended;
    if (this.#link === link) this.#link = undefined;
    if (end === 'garbled') return garbled(host);
    const how = end === 'silent' ? 'has fallen silent' : 'was lost';
    return cause ?? offline('lost', `The connection to ${host.name} ${how}. Its teams go on.`);
  }

  /** A call whose link ends stays pending, and goes out again under the same id. */
  async #send(link: Link, call: PendingCall): Promise<void> {
    call.sent = true;
    try {
      call.resolve(await this.#ask(link, call));
    } catch (error) {
      if (error instanceof LinkClosed) return;
      call.reject(error);
    }
    this.#pending.delete(call);
    if (apiCommands[call.name].reads) return;
    link.request('received', { id: call.id }).catch(() => undefined);
  }

  async #ask(
    link: Link,
    { id, name, input }: Pick<PendingCall, 'id' | 'name' | 'input'>,
  ): Promise<unknown> {
    const answer = await link.request('call', { id, name, input });
    const { output } = apiCommands[name];
    // JSON-RPC has null for no answer.
    const checked = output.safeParse(output.def.type === 'void' ? undefined : answer);
    if (checked.success) return checked.data;
    const problem = describeIssues(checked.error).slice(0, 200);
    throw new KumikiError(
      'internal',
      `${this.host.name} gave a wrong answer to ${name} (${problem}).`,
    );
  }

  #checkEvent(given: unknown): ApiEvent | undefined {
    const envelope = envelopeSchema.safeParse(given).data;
    const event = eventSchema.safeParse(envelope?.event).data;
    this.#lastOutput = envelope?.output ?? this.#lastOutput;
    if (!event && this.state.status === 'online' && this.state.warning === undefined) {
      const warning = `${this.host.name} sent an update that Kumiki cannot read, so what you see may be out of date.`;
      this.#setState({ status: 'online', warning });
    }
    return event;
  }

  #emit(given: ApiEvent): void {
    const event = this.#watches.noteEvent(given);
    if (event) for (const listener of this.#listeners) listener(event);
  }

  #setState(state: HostState): void {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    for (const listener of this.#stateListeners) listener(state);
  }

  #failCalls(isDue: (call: PendingCall) => boolean, why: string): void {
    for (const call of [...this.#pending].filter(isDue)) {
      this.#pending.delete(call);
      const isInDoubt = call.sent && !apiCommands[call.name].reads;
      const doubt = isInDoubt
        ? ' It may or may not have been done: look before you repeat it.'
        : '';
      call.reject(new KumikiError('offline', why + doubt));
    }
  }
}
