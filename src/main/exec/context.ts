import type { Mode } from '../../shared/team';
import type { Roots } from '../project/rules/paths';
import type { Mask } from './environment/mask';
import type { CommandEnvironment, Privilege } from './environment/variables';
import type { WorktreeSandbox } from './sandbox/worktree-sandbox';
import type { Ledger } from './shell/ledger';

export interface Access {
  /** `plan` while a plan is owed. */
  mode: Mode;
  /** Rules that the user granted with "always". */
  allow: string[];
  /** It is read-only, but what its commands change is thrown away, so in the sandbox they may. */
  scratch?: boolean;
  /** The one branch that its sandboxed commands may move. */
  branch?: string;
}

/** What every command of one worktree runs with. */
export interface CommandContext {
  roots: Roots;
  /** A folder for this worktree's runner alone. */
  own: string;
  ledger: Ledger;
  mask: Mask;
  environment: (privilege?: Privilege) => CommandEnvironment;
  /** The rules of `sandbox.outside`, at this moment. */
  outsideRules: () => string[];
  /** Readies a script to run with no sandbox. */
  unsandboxed: (script: string) => Promise<string>;
  sandbox?: WorktreeSandbox;
}

/** The sandbox of an agent's own commands. */
export const sandboxFor = (
  { sandbox }: CommandContext,
  { mode }: Access,
): WorktreeSandbox | undefined => (mode === 'bypassPermissions' ? undefined : sandbox);
