import { messageOf } from '../../../shared/errors';
import { SYSTEM, USER } from '../../../shared/names';
import type { Gate, GateAnswer, Tool, ToolCall } from '../../agent/types';
import { paragraphs } from '../../protocol/wording';
import type { Run } from '../run';
import { owesPlan } from './access';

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

/** Stands before every call of one member. */
export function gateFor(run: Run, name: string, teamTools: Tool[]): Gate {
  const isTeamTool = new Set(teamTools.map(({ definition }) => definition.name));
  return async (call, signal) => {
    if (run.desk.isLeaving(name)) return denied('You have shut down.');
    if (isTeamTool.has(call.name)) {
      return changesTasks(call) && owesPlan(run, name) ? denied(PLAN_FIRST) : ALLOWED;
    }

    const workspace = run.workspace(name);
    try {
      await workspace.ready(signal);
    } catch (error) {
      signal.throwIfAborted();
      return denied(messageOf(error));
    }
    const judged = await workspace.bench.judge(call);
    if (judged.verdict === 'allow') return ALLOWED;
    if (judged.verdict === 'deny') {
      return denied(paragraphs(judged.reason, owesPlan(run, name) && PLAN_FIRST));
    }

    const { verdict, ...asked } = judged;
    const { status, answer } = await run.desk.ask(
      {
        type: 'permission',
        key: `${run.config.name} ${call.key} permission`,
        sender: name,
        target: USER,
        taskId: run.members.get(name)?.duty.taskId,
        payload: { tool: call.name, input: call.input, ...asked },
      },
      signal,
      'Permission needs you',
    );
    if (status !== 'approved') {
      return denied(paragraphs('The user denied this call.', answer?.feedback));
    }
    // The user may have changed the member's mode while it waited.
    const again = await workspace.bench.judge(call);
    if (again.verdict === 'deny') return denied(again.reason);
    const isNew = again.verdict === 'ask' && again.outside && !asked.outside;
    return isNew ? denied('The settings changed while you waited: make the call again.') : ALLOWED;
  };
}

/** The sandbox's proxy serves the whole team, so it cannot say whose command wants the domain. */
export async function askForDomain(run: Run, domain: string): Promise<boolean> {
  const payload = {
    tool: 'network',
    input: { domain },
    reason: `A sandboxed command wants to reach ${domain}.`,
    rules: [`WebFetch(domain:${domain})`],
  };
  const asking = run.desk.ask(
    { type: 'permission', sender: SYSTEM, target: USER, payload },
    run.signal,
  );
  return asking.then(
    ({ status }) => status === 'approved',
    () => false,
  );
}
