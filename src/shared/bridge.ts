import type { ApiEvent } from './contract';
import type { ErrorCode } from './errors';
import type { HostView } from './hosts/host-teams';

export const CALL_CHANNEL = 'kumiki:call';
export const EVENTS_CHANNEL = 'kumiki:events';

/** An error crosses the process boundary as data, since a thrown one loses its code. */
export type Reply = { ok: true; value: unknown } | { ok: false; code: ErrorCode; message: string };

export type WindowEvent =
  | ApiEvent
  /** `teams` and `needs` events are this computer's. Those of hosts come here. */
  | { type: 'hosts'; hosts: HostView[] }
  /** The user chose an item of the native menu, or clicked a notification. */
  | { type: 'action'; id: string }
  /** Kumiki was started again with a folder; `desktop.takeFolder` has it. */
  | { type: 'folder' };

/** All that the page can reach outside itself. */
export interface Bridge {
  platform: string;
  /** A command goes to the host of its `team`, or else to `host`, or else to this computer. */
  call: (name: string, input: unknown, host?: string) => Promise<Reply>;
  listen: (listener: (events: WindowEvent[]) => void) => void;
}
