import type { Mode } from '../../shared/team';
import type { CommandRunner } from '../exec/command-runner';
import type { Roots } from '../project/rules/paths';
import { type Rules, specificRules } from '../project/rules/rules';

/** All that decides one call of one member. */
export interface Policy {
  mode: Mode;
  /** The member never changes anything, in any mode. */
  readOnly: boolean;
  /** Its commands run in the sandbox. */
  sandboxed: boolean;
  rules: Rules;
  roots: Roots;
  /** Folders beside the worktree that it may read. */
  readable: string[];
  /** Where its next command starts. */
  cwd: string;
}

/** As it stands at this moment. `alsoReadable` are folders beside those of the runner itself. */
export async function currentPolicy(
  runner: CommandRunner,
  rules: Rules,
  alsoReadable: string[],
): Promise<Policy> {
  const { roots, cwd, readable, sandboxed } = await runner.state();
  const { mode, allow } = runner.access();
  return {
    mode,
    readOnly: runner.readOnly,
    sandboxed,
    rules: { ...rules, allow: [...rules.allow, ...allow] },
    roots,
    readable: [...readable, ...alsoReadable],
    cwd,
  };
}

/** Why the member may change nothing now, if so. */
export function whyFrozen({ readOnly, mode }: Policy): string | undefined {
  if (readOnly) return 'You are read-only and cannot change anything';
  if (mode !== 'plan') return undefined;
  return 'You are in plan mode and cannot change anything until a plan is approved';
}

/** Some file may not be read, or not without asking. */
export function hidesFiles({ deny, ask }: Rules): boolean {
  return specificRules([...deny, ...ask], 'read').length > 0;
}
