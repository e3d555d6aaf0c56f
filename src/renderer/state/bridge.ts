import type { Bridge, WindowEvent } from '../../shared/bridge';
import type { CommandName, InputOf, OutputOf } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';

declare global {
  interface Window {
    kumiki: Bridge;
  }
}

type EventOf<Type> = Extract<WindowEvent, { type: Type }>;

export const isMac = window.kumiki.platform === 'darwin';

/** Runs a command of the contract in the main process. A refusal is thrown as a `KumikiError`. */
export async function callApi<Name extends CommandName>(
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  const reply = await window.kumiki.call(name, input);
  if (!reply.ok) throw new KumikiError(reply.code, reply.message);
  return reply.value as OutputOf<Name>;
}

const listeners = new Set<(event: WindowEvent) => void>();

window.kumiki.listen((events) => {
  for (const event of events) for (const listener of [...listeners]) listener(event);
});

/** Returns the function that stops listening. */
export function onEvent<Type extends WindowEvent['type']>(
  type: Type,
  listener: (event: EventOf<Type>) => void,
): () => void {
  const filtered = (event: WindowEvent): void => {
    if (event.type === type) listener(event as EventOf<Type>);
  };
  listeners.add(filtered);
  return () => listeners.delete(filtered);
}
