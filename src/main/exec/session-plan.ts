import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Blocked } from '../../shared/project/sandbox';
import { type Access, type CommandContext, sandboxFor } from './context';
import { runsOutside } from './script/outside';
import type { SessionPlan, ShellCommand } from './shell/shell';

const NOT_TOLD =
  'If your work needs that, run the failing command by itself, and the user is offered a grant.';
const TOLD = 'The user has been told.';
const OFFERED =
  'The user has been offered a grant for that, and you will hear if they make it. If you cannot go on without this command, run it again with outside_sandbox.';

export interface ShellOwner {
  readOnly?: boolean;
  /** The sandbox is why a command of its shell failed. */
  onBlocked?: (command: string, blocked: Blocked) => void;
}

/** Decides where an agent's command runs: in which sandbox, if any, and with which variables. */
export async function planSession(
  { command, outside }: ShellCommand,
  context: CommandContext,
  access: Access,
  { readOnly = false, onBlocked }: ShellOwner,
): Promise<SessionPlan> {
  const unsandboxed = { key: 'unsandboxed', wrap: context.unsandboxed };
  const inWorktree = (plan: SessionPlan): SessionPlan => ({
    ...plan,
    key: `${plan.key} in the worktree`,
    wrap: (script) => plan.wrap(context.environment().toWorktree + script),
  });
  const { mode, branch, scratch } = access;
  const frozen = mode === 'plan' || (readOnly && !(scratch && context.sandbox));
  const sandbox = sandboxFor(context, access);
  if (!sandbox) {
    // Variables from before, such as PATH, could make a reading command do more.
    if (frozen) return { ...unsandboxed, key: 'frozen' };
    return mode === 'bypassPermissions' ? inWorktree(unsandboxed) : unsandboxed;
  }

  if (frozen) return inWorktree(await sandbox.plan({ frozen, branch }));
  if (scratch) return inWorktree(await sandbox.plan({ frozen, scratch }));
  if (outside || runsOutside(command, context.outsideRules())) {
    const apart = join(context.own, 'outside');
    await mkdir(apart, { recursive: true });
    return { ...unsandboxed, apart };
  }
  const explain: SessionPlan['explain'] = async (end) => {
    const blocked = await sandbox.explain(end);
    if (!blocked) return [];
    // A line that succeeded as a whole may only have tried something, which is no matter for the user.
    if (end.exitCode === 0) return [`${blocked.why} ${NOT_TOLD}`];
    onBlocked?.(end.command, blocked);
    return [`${blocked.why} ${blocked.grant && !blocked.grant.domains ? OFFERED : TOLD}`];
  };
  return { ...inWorktree(await sandbox.plan({ frozen, branch })), explain };
}
