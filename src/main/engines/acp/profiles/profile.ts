import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { OutsideEngine } from '../../../../shared/agent/engines';
import type { Tokens } from '../../../../shared/agent/usage';
import type { Environment } from '../../../exec/environment/environment';
import type { Ledger } from '../../../exec/shell/ledger';
import type { Unavailability } from '../../engine';
import type { ToolServer } from '../../outside/tool-server';

/** Where a member's program is about to start. */
export interface Place {
  program: OutsideEngine;
  env: Environment;
  /** An empty folder of Kumiki's. In the worktree, it would obey the settings that it found there. */
  cwd: string;
  /** Holds the system prompt. */
  promptFile: string;
  server: ToolServer;
  ledger: Ledger;
  signal: AbortSignal;
}

/** All that a conversation has spent so far. */
interface Totals {
  cost: number;
  tokens?: Tokens;
}

/** How to start one program so that Kumiki's tools are all that it has, and what ACP does not say. */
export interface Launch {
  command: string;
  args: string[];
  env: Environment;
  /** What these have given it already. The rest goes over the protocol. */
  has: ('prompt' | 'server')[];
  /** Set again after every load. */
  mode?: string;
  /** How long it waits for a tool, where that cannot be raised. */
  toolSeconds?: number;
  /** Its count of input tokens includes those that were read from the cache. */
  countsCacheAsInput?: boolean;
  /** Its count of output tokens leaves out those of its thinking. */
  countsThoughtsApart?: boolean;
  /** Adds text to the turn under way, for the model's next request. */
  steer?: (conversation: string, text: string) => Promise<void>;
  /** For a program that otherwise tells only when a turn is over. */
  totals?: (conversation: string) => Promise<Totals>;
  /** A fault that it tells of only in passing. */
  troubleIn?: (update: SessionUpdate) => { retrying: string } | 'failed' | undefined;
  /** Why a prompt failed, if waiting is the cure. `reason` is all that it said of that. */
  unavailable?: (
    reason: string,
    conversation: string,
  ) => Promise<Unavailability | undefined> | Unavailability | undefined;
}

export type Profile = (place: Place) => Promise<Launch>;

export function unavailableByStatus(status: number | undefined): Unavailability | undefined {
  if (status === 401) return { why: 'signed-out' };
  return status === 429 ? { why: 'plan-limit' } : undefined;
}

/** The user's own settings in a variable, which Kumiki's are added to. */
export function withSettings(variable: string | undefined, settings: object): string {
  return JSON.stringify({ ...(JSON.parse(variable || '{}') as object), ...settings });
}
