import type { Member } from '../../shared/team';
import type { CommandRunner } from '../exec/command-runner';
import type { Mask } from '../exec/environment/mask';
import { exactOutsideRules, runsOutside } from '../exec/script/outside';
import { namesTool } from '../project/rules/rules';
import type { Project } from '../project/settings';
import type { Action } from './action';
import { judgeAction } from './judge';
import { deny, type Judgement } from './judgement';
import { currentPolicy, type Policy, whyFrozen } from './policy';

/** `vouchedFor`: a hook has allowed it, which counts as an allow rule for the tool would. */
export type Judge = (action: Action, options?: { vouchedFor?: boolean }) => Promise<Judgement>;

/** The tools that a role leaves out stay listed, so that teammates share a prompt cache. */
export type RoleLimits = Partial<
  Pick<NonNullable<Member['definition']>, 'tools' | 'disallowedTools' | 'keepsMcpTools'>
>;

interface TeamLimits {
  project: Project;
  mask: Mask;
  /** The rules of `sandbox.outside`, at this moment. */
  outsideRules: () => string[];
  /** Folders beside the worktree that members may read. */
  readable: string[];
}

/** Decides one member's actions: by its role, then by the mode and rules, then by the sandbox. */
export function judgeFor(runner: CommandRunner, role: RoleLimits, team: TeamLimits): Judge {
  const { project, mask, outsideRules, readable } = team;
  return async (action, { vouchedFor = false } = {}) => {
    const refusal = refusalByRole(action, role) ?? refusalOfMasked(action, mask);
    if (refusal) return deny(refusal);
    const policy = await currentPolicy(runner, project.rules, readable);
    if (vouchedFor) policy.rules.allow.push(action.tool);
    // Although it is read-only, such a role may call the MCP tools that it names.
    if (action.kind === 'mcp' && role.keepsMcpTools && role.tools) {
      return judgeAction({ ...action, onlyReads: true }, policy);
    }
    if (action.kind !== 'command') return judgeAction(action, policy);

    const mayTry = policy.sandboxed && runner.access().scratch === true;
    const judged = await judgeAction(action, mayTry ? { ...policy, readOnly: false } : policy);
    const last = judgeOutside(judged, action, policy, outsideRules());
    const { outsideDisabledBy: file } = project.restrictions;
    if (last.verdict !== 'ask' || !last.outside || !file) return last;
    return deny(
      `${file} sets allowUnsandboxedCommands to false, so you cannot ask to leave the sandbox. Say what it keeps you from.`,
    );
  };
}

/**
 * Has the last word on a command that may leave the sandbox: by one of `rules`, or because the
 * agent asks to. No allow rule or mode answers that for the user.
 */
function judgeOutside(
  judged: Judgement,
  { command, outside: reason }: { command: string; outside?: string },
  policy: Policy,
  rules: string[],
): Judgement {
  if (judged.verdict === 'deny' || !policy.sandboxed) return judged;
  const frozen = whyFrozen(policy);
  if (frozen) return reason ? deny(`${frozen}, so nothing runs outside the sandbox.`) : judged;

  if (runsOutside(command, rules)) {
    if (judged.verdict === 'allow') return judged;
    return { ...judged, reason: `${judged.reason} It runs outside the sandbox.` };
  }
  if (!reason) return judged;
  const outside = exactOutsideRules(command);
  return {
    verdict: 'ask',
    reason: 'It would run as you, with your files, credentials and network.',
    rules: [],
    outside: reason,
    // A rule that covers only some of the line would ask again next time.
    grant: runsOutside(command, outside) ? { outside } : undefined,
  };
}

function refusalByRole({ tool, kind }: Action, role: RoleLimits): string | undefined {
  const isNamedIn = (names: string[]): boolean =>
    names.some((name) => namesTool(name, kind === 'job' ? 'bash' : tool));
  if (role.tools && !isNamedIn(role.tools)) {
    return `Your role may not use ${tool}. Its tools are: ${role.tools.join(', ')}.`;
  }
  return isNamedIn(role.disallowedTools ?? []) ? `Your role may not use ${tool}.` : undefined;
}

function refusalOfMasked({ kind, input }: Action, mask: Mask): string | undefined {
  const writes = kind === 'write' || kind === 'edit' || kind === 'command';
  const mark = writes ? mask.markIn(JSON.stringify(input)) : undefined;
  return (
    mark && `${mark} only stands for a secret: edit the text around it, and leave it in place.`
  );
}
