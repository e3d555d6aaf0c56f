import { resolve } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { SYSTEM, USER } from '../../../shared/names';
import type { ToolCall } from '../../../shared/agent/tool-call';
import type { PendingCall, Permit } from '../../engines/engine';
import type { DomainQuestion } from '../../exec/sandbox/network/domains';
import { scriptOnlyReads } from '../../exec/script/read-only';
import { parseScript } from '../../exec/script/script';
import { isIgnored } from '../../git/read/ignored';
import { paragraphs } from '../../lib/text';
import type { Action } from '../../permissions/action';
import { ALLOW, ask, type Judgement } from '../../permissions/judgement';
import type { Judge } from '../../permissions/member-judge';
import { owesPlan } from '../access';
import type { LiveConfig } from '../live-config';
import type { Requests } from '../requests/requests';
import type { AgentWorktree } from '../worktree/agent-worktree';
import type { Hooked, ToolHooks } from './tool-hooks';
import { WEB_FETCH } from './tools/web-fetch';

const PLAN_FIRST =
  'You can change nothing until your plan is approved. Read what you need, then call SubmitPlan.';

/** Taking a task is the one change that comes before its plan. */
function changesTasks({ name, input }: ToolCall): boolean {
  if (name !== 'TaskUpdate') return name === 'TaskCreate';
  const { taskId, owner, status, ...rest } = (input ?? {}) as Record<string, unknown>;
  return status !== 'in_progress' || Object.keys(rest).length > 0;
}

const mayChangeFiles = (action: Action): boolean =>
  action.kind === 'command' && !scriptOnlyReads(parseScript(action.command));

interface GatedMember {
  judge: Judge;
  /** The names of its team tools, which need no consent and no worktree. */
  teamTools: string[];
  /** The task that it has been told of. */
  taskId: () => string | undefined;
}

/** Stands before every call of one member. */
export class Gate {
  constructor(
    private readonly member: GatedMember,
    private readonly worktree: AgentWorktree,
    private readonly hooks: ToolHooks,
    private readonly requests: Requests,
    private readonly config: LiveConfig,
  ) {}

  async permit(pending: PendingCall, signal: AbortSignal): Promise<Permit> {
    const { resumed, actionWith, ...given } = pending;
    const { worktree, hooks } = this;
    if (!resumed && this.requests.isLeaving(worktree.name)) {
      return { allowed: false, reason: 'You have shut down.' };
    }
    let hooked: Hooked;
    try {
      if (!resumed && !this.#isTeamTool(given)) await worktree.ready(signal);
      hooked = await hooks.before(given, signal);
    } catch (error) {
      signal.throwIfAborted();
      return { allowed: false, reason: messageOf(error) };
    }
    if (hooked.blocked) return { allowed: false, reason: hooked.blocked };

    const { input } = hooked.call;
    const action: Action =
      given.name === WEB_FETCH ? { tool: WEB_FETCH, input, kind: 'fetch' } : actionWith(input);
    // One that is taken up after a crash was decided by another process.
    const reason = resumed ? undefined : await this.#refusal(hooked, action, signal);
    if (reason !== undefined) return { allowed: false, reason };
    if (worktree.runner.access().scratch && mayChangeFiles(action)) {
      await worktree.startScratch(signal);
    }
    return {
      allowed: true,
      input,
      after: async (output) => {
        const warning = await this.#warningOfIgnored(action);
        const { replacement, notes } = await hooks.after(hooked, output, signal);
        return { replacement, notes: paragraphs(warning, notes) };
      },
    };
  }

  #isTeamTool({ name }: ToolCall): boolean {
    return this.member.teamTools.includes(name);
  }

  get #owesPlan(): boolean {
    return owesPlan(this.config.current, this.worktree.name, this.member.taskId());
  }

  /** Why the call may not run, if so. It may wait for the user. */
  async #refusal(hooked: Hooked, action: Action, signal: AbortSignal): Promise<string | undefined> {
    const { call } = hooked;
    if (changesTasks(call) && this.#owesPlan) return PLAN_FIRST;
    const judged = await this.#judge(hooked, action);
    if (judged.verdict === 'allow') return undefined;
    if (judged.verdict === 'deny') return paragraphs(judged.reason, this.#owesPlan && PLAN_FIRST);

    const { verdict, ...asked } = judged;
    const { status, answer } = await this.requests.ask(
      {
        type: 'permission',
        key: `${this.config.current.name} ${call.key} permission`,
        sender: this.worktree.name,
        target: USER,
        taskId: this.member.taskId(),
        payload: { tool: call.name, input: call.input, ...asked },
      },
      signal,
      'Permission needs you',
    );
    if (status !== 'approved') return paragraphs('The user denied this call.', answer?.feedback);
    // The user may have changed the member's mode while it waited.
    const again = await this.#judge(hooked, action);
    if (again.verdict === 'deny') return again.reason;
    const isNew = again.verdict === 'ask' && again.outside && !asked.outside;
    return isNew ? 'The settings changed while you waited: make the call again.' : undefined;
  }

  async #judge({ call, allow, ask: question }: Hooked, action: Action): Promise<Judgement> {
    const judged = this.#isTeamTool(call)
      ? ALLOW
      : await this.member.judge(action, { vouchedFor: allow });
    if (question === undefined || judged.verdict === 'deny') return judged;
    if (judged.verdict === 'allow') return ask(question);
    // No rule would keep the hook from asking again.
    return { ...judged, reason: `${question} ${judged.reason}`, rules: [] };
  }

  /** Nothing else tells its writer that such a file stays behind. */
  async #warningOfIgnored(action: Action): Promise<string | undefined> {
    const { path } = this.worktree;
    const isLost = action.kind === 'write' && (await isIgnored(path, resolve(path, action.path)));
    return isLost ? 'git ignores this path, so the file will not land.' : undefined;
  }
}

/** Kumiki is the sender: the answer holds for the whole team, and may come after the command. */
export async function askForDomain(
  requests: Requests,
  domain: string,
  { member, command, also }: DomainQuestion,
  signal: AbortSignal,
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
  const asking = requests.ask(
    { type: 'permission', sender: SYSTEM, target: USER, payload },
    signal,
  );
  return asking.then(
    ({ status }) => status === 'approved',
    () => false,
  );
}
