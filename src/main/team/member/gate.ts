import { messageOf } from '../../../shared/errors';
import { LEAD, SYSTEM, USER } from '../../../shared/names';
import { ALLOW, ask, type Judgement } from '../../permissions/judgement';
import type { DomainQuestion } from '../../exec/sandbox/network/domains';
import { scriptOnlyReads } from '../../exec/script/read-only';
import { parseScript } from '../../exec/script/script';
import type { Gate, GateAnswer, Tool, ToolCall } from '../../engines/builtin/types';
import { paragraphs } from '../../lib/text';
import type { Run } from '../run/run';
import { owesPlan } from '../access';
import type { Hooked, ToolHooks } from './tool-hooks';

const ALLOWED: GateAnswer = { allowed: true };
const denied = (reason: string): GateAnswer => ({ allowed: false, reason });

const PLAN_FIRST =
  'You can change nothing until your plan is approved. Read what you need, then call SubmitPlan.';

/** Taking a task is the one change that comes before its plan. */
function changesTasks({ name, input }: ToolCall): boolean {
  if (name !== 'TaskUpdate') return name === 'TaskCreate';
  const { taskId, owner, status, ...rest } = (input ?? {}) as Record<string, unknown>;
  return status !== 'in_progress' || Object.keys(rest).length > 0;
}

function mayChangeFiles({ name, input }: ToolCall): boolean {
  const { command } = (input ?? {}) as { command?: unknown };
  return name === 'bash' && typeof command === 'string' && !scriptOnlyReads(parseScript(command));
}

/** Stands before every call of one member. */
export function gateFor(run: Run, name: string, teamTools: Tool[], hooks: ToolHooks): Gate {
  const isTeamTool = new Set(teamTools.map(({ definition }) => definition.name));

  async function judge({ call, allow, ask: question }: Hooked): Promise<Judgement> {
    const judged = isTeamTool.has(call.name)
      ? ALLOW
      : await run.worktree(name).tools.judge(call, { vouchedFor: allow });
    if (question === undefined || judged.verdict === 'deny') return judged;
    if (judged.verdict === 'allow') return ask(question);
    // No rule would keep the hook from asking again.
    return { ...judged, reason: `${question} ${judged.reason}`, rules: [] };
  }

  return async (given, signal) => {
    if (run.requests.isLeaving(name)) return denied('You have shut down.');
    let hooked: Hooked;
    try {
      if (!isTeamTool.has(given.name)) await run.worktree(name).ready(signal);
      hooked = await hooks.before(given, signal);
    } catch (error) {
      signal.throwIfAborted();
      return denied(messageOf(error));
    }
    const answer = await decide(hooked, signal);
    if (!answer.allowed) return answer;
    if (name === LEAD && mayChangeFiles(hooked.call)) {
      await run.worktree(name).startScratch(signal);
    }
    hooks.pass(hooked);
    return answer;
  };

  async function decide(hooked: Hooked, signal: AbortSignal): Promise<GateAnswer> {
    const { call, blocked } = hooked;
    if (blocked) return denied(blocked);
    if (
      changesTasks(call) &&
      owesPlan(run.config, name, run.members.get(name)?.assignment.toldTaskId)
    )
      return denied(PLAN_FIRST);
    const judged = await judge(hooked);
    if (judged.verdict === 'allow') return ALLOWED;
    if (judged.verdict === 'deny') {
      return denied(
        paragraphs(
          judged.reason,
          owesPlan(run.config, name, run.members.get(name)?.assignment.toldTaskId) && PLAN_FIRST,
        ),
      );
    }

    const { verdict, ...asked } = judged;
    const { status, answer } = await run.requests.ask(
      {
        type: 'permission',
        key: `${run.config.name} ${call.key} permission`,
        sender: name,
        target: USER,
        taskId: run.members.get(name)?.assignment.toldTaskId,
        payload: { tool: call.name, input: call.input, ...asked },
      },
      signal,
      'Permission needs you',
    );
    if (status !== 'approved') {
      return denied(paragraphs('The user denied this call.', answer?.feedback));
    }
    // The user may have changed the member's mode while it waited.
    const again = await judge(hooked);
    if (again.verdict === 'deny') return denied(again.reason);
    const isNew = again.verdict === 'ask' && again.outside && !asked.outside;
    return isNew ? denied('The settings changed while you waited: make the call again.') : ALLOWED;
  }
}

/** Kumiki is the sender: the answer holds for the whole team, and may come after the command. */
export async function askForDomain(
  run: Run,
  domain: string,
  { member, command, also }: DomainQuestion,
): Promise<boolean> {
  const domains = [domain, ...also];
  const whose = member === undefined ? 'A sandboxed command' : `This command, run for ${member},`;
  const others =
    also.length > 0 ? ` A yes also covers ${also.join(' and ')}, of the same registry.` : '';
  const payload = {
    tool: 'network',
    input: { domain, member, command },
    reason: `${whose} wants to reach ${domain}.${others}`,
    rules: domains.map((one) => `WebFetch(domain:${one})`),
  };
  const asking = run.requests.ask(
    { type: 'permission', sender: SYSTEM, target: USER, payload },
    run.signal,
  );
  return asking.then(
    ({ status }) => status === 'approved',
    () => false,
  );
}
