import type { Mode } from '../../shared/team';
import type { Roots } from '../project/rules/paths';
import { type Rules, specificRules } from '../project/rules/rules';

/** All that decides one call of one member. */
export interface Policy {
  mode: Mode;
  /** The member never changes anything, in any mode. */
  readOnly: boolean;
  /** Its commands run in the sandbox. */
  boxed: boolean;
  rules: Rules;
  roots: Roots;
  /** Folders beside the worktree that it may read. */
  readable: string[];
  /** Where its next command starts. */
  cwd: string;
}

/** Why the member may change nothing now, if so. */
export function whyFrozen({
  readOnly,
  mode,
}: Pick<Policy, 'readOnly' | 'mode'>): string | undefined {
  if (readOnly) return 'You are read-only and cannot change anything';
  if (mode !== 'plan') return undefined;
  return 'You are in plan mode and cannot change anything until a plan is approved';
}

/** Some file may not be read, or not without asking. */
export function hidesFiles({ deny, ask }: Rules): boolean {
  return specificRules([...deny, ...ask], 'read').length > 0;
}
