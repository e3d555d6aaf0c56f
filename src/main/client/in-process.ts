import { openRuntime, type RuntimeOptions } from '../runtime';
import type { Connect } from './connection';

/** Hosts a runtime in this process. It closes with its last connection, and so ends its runs. */
export function hostRuntime(options: RuntimeOptions): Connect {
  const runtime = openRuntime(options);
  const open = new Set<unknown>();
  return (client) => {
    const connection = runtime.connect(client);
    open.add(connection);
    const close = (): Promise<void> => {
      open.delete(connection);
      return open.size === 0 ? runtime.close() : connection.close();
    };
    return { call: connection.call, on: connection.on, close };
  };
}
