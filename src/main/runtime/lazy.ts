import type { Handlers } from '../../shared/contract';
import type { Command } from '../../shared/contract/define';
import type { Caller } from './caller';

/** How a part that was loaded late has the runtime close it. */
export type OnClose = (close: () => Promise<void> | void) => void;

type AnyHandlers = Record<string, (input: never, caller: Caller) => Promise<unknown>>;

export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => (loading ??= load());
}

/** Ties a group of the contract to its handlers, so that none can be missing. */
export function lazyHandlers<Commands extends Record<string, Command>>(
  commands: Commands,
  load: () => Promise<Handlers<Commands, Caller>>,
): { commands: Commands; load: () => Promise<AnyHandlers> } {
  return { commands, load: once(load) };
}
