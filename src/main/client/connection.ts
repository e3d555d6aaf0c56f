import type { ApiEvent, Call } from '../../shared/contract';
import type { HostState } from '../../shared/hosts/hosts';

/** A client's way to a runtime. Only the contract's commands and events, plain JSON, cross it. */
export interface Connection {
  call: Call;
  /** Hears the events of this connection's own watches and jobs. */
  on: (listener: (event: ApiEvent) => void) => () => void;
  /** Ends its watches and its jobs. */
  close: () => Promise<void>;
}

/** With `isAgent`, for a teammate's shell, the connection takes only the commands that read. */
export type Connect = (client?: { isAgent: boolean }) => Connection;

/**
 * A connection to another machine, which outlives its links. A call waits while it is `connecting`,
 * and fails with the code `offline`, unsent, while it is offline. One that was cut off is answered
 * after the next link is made, and is never applied twice. Watches go on by themselves: what they
 * missed comes as ordinary events. All that it gives has been checked against the contract.
 */
export interface HostConnection extends Connection {
  readonly state: HostState;
  onState: (listener: (state: HostState) => void) => () => void;
  /** Tries now, if it is offline. */
  reconnect: () => void;
}
