import type { ApiEvent, Call } from '../../shared/contract';

/** A client's way to a runtime. Only the contract's commands and events, plain JSON, cross it. */
export interface Connection {
  call: Call;
  /** Hears the events of this connection's own watches and jobs, and replies as they stream. */
  on: (listener: (event: ApiEvent) => void) => () => void;
  /** Ends its watches and its jobs. */
  close: () => Promise<void>;
}

/** With `isAgent`, for a teammate's shell, the connection takes only the commands that read. */
export type Connect = (client?: { isAgent: boolean }) => Connection;
