import type { Bridge, WindowEvent } from '../../shared/bridge';
import type { CommandName, InputOf, OutputOf } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';
import { LOCAL } from '../../shared/hosts/host-teams';
import { withoutFlags } from '../ui/format';
import { dismissToast } from '../ui/overlays/toast';

declare global {
  interface Window {
    kumiki: Bridge;
  }
}

type EventOf<Type> = Extract<WindowEvent, { type: Type }>;

export const isMac = window.kumiki.platform === 'darwin';

const KEPT_FAILURES = 20;
/** The latest. The toast of one goes once the same call has worked. */
let failures: { name: string; call: string; message: string }[] = [];

/**
 * Runs a command of the contract on a host: that of `useHost`, or of `hostOf` a team. A refusal is
 * thrown as a `KumikiError`.
 */
export async function callOn<Name extends CommandName>(
  host: string,
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  const reply = await window.kumiki.call(name, input, host);
  const call = (): string => JSON.stringify([host, name, input]);
  if (!reply.ok) {
    const message = withoutFlags(reply.message);
    failures = [...failures, { name, call: call(), message }].slice(-KEPT_FAILURES);
    throw new KumikiError(reply.code, message);
  }
  const mended = failures.filter((failure) => failure.name === name && failure.call === call());
  for (const { message } of mended) dismissToast(message);
  failures = failures.filter((failure) => !mended.includes(failure));
  return reply.value as OutputOf<Name>;
}

/** The window's own commands, and those whose `team` says which host they are for. */
type NeedsNoHost = {
  [Name in CommandName]: Name extends `desktop.${string}`
    ? Name
    : InputOf<Name> extends { team: string }
      ? Name
      : never;
}[CommandName];

/** As `callOn`. A path means nothing without its host, so a command with no `team` cannot go here. */
export function callApi<Name extends NeedsNoHost>(
  name: Name,
  input: InputOf<Name>,
): Promise<OutputOf<Name>> {
  return callOn(LOCAL, name, input);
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
