import type { ToolCall, ToolOutput } from '../../../shared/agent/tool-call';
import {
  fromClaudeInput,
  namesOf,
  toClaudeInput,
  toClaudeResponse,
} from '../../exec/hooks/claude-call';
import { isHookFor } from '../../exec/hooks/match';
import type { HookOutcome } from '../../exec/hooks/run';
import type { HookVerdict } from '../../exec/hooks/verdict';
import { paragraphs } from '../../lib/text';
import type { Hook, HookEvent } from '../../project/hooks';
import type { Roots } from '../../project/rules/paths';
import type { Project } from '../../project/settings';
import type { ActivityLog } from '../activity-log';
import type { AgentWorktree } from '../worktree/agent-worktree';

/** What the `PreToolUse` hooks made of a call. */
export interface Hooked extends Pick<HookVerdict, 'blocked' | 'ask' | 'allow' | 'context'> {
  call: ToolCall;
}

type Fire = (
  firing: { event: HookEvent; hooks: Hook[]; fields: object },
  signal: AbortSignal,
) => Promise<HookOutcome>;

/** One member's `PreToolUse` and `PostToolUse` hooks. */
export class ToolHooks {
  readonly #reported = new Set<string>();

  constructor(
    private readonly worktree: AgentWorktree,
    private readonly roots: Roots,
    private readonly project: Project,
    private readonly activity: ActivityLog,
    private readonly member: { fire: Fire; stop: (reason: string) => void },
  ) {}

  async before(call: ToolCall, signal: AbortSignal): Promise<Hooked> {
    const { blocked, stop, ask, allow, context, input } = await this.#fire(call, signal);
    const refusal = blocked ?? stop;
    return {
      call: input ? { ...call, input: fromClaudeInput(call.name, input) } : call,
      blocked: refusal && paragraphs(`A PreToolUse hook blocked this call: ${refusal}`, context),
      ask: ask && `A PreToolUse hook asks first: ${ask}`,
      allow,
      context,
    };
  }

  /** What the model gets beside the call's output, or in its place. */
  async after(
    { call, context }: Hooked,
    output: ToolOutput,
    signal: AbortSignal,
  ): Promise<{ replacement?: string; notes: string }> {
    const after = await this.#fire(call, signal, output);
    const notes = paragraphs(
      context && `From a PreToolUse hook: ${context}`,
      after.blocked && `The call has run, but a PostToolUse hook objects: ${after.blocked}`,
      after.context && `From a PostToolUse hook: ${after.context}`,
    );
    return { replacement: after.output === '' ? '(no output)' : after.output, notes };
  }

  /** With a `result`, the hooks that come after the call. */
  async #fire(call: ToolCall, signal: AbortSignal, result?: ToolOutput): Promise<HookVerdict> {
    const { worktree, project } = this;
    const event = result === undefined ? 'PreToolUse' : 'PostToolUse';
    if (project.hooks[event].length === 0) return {};
    const place = { roots: this.roots, folder: project.folder };
    const hooks = project.hooks[event].filter((hook) => isHookFor(hook, call, place));
    if (hooks.length === 0) return {};

    await worktree.warm(signal);
    const input = toClaudeInput(call, worktree.path);
    const fields = {
      permission_mode: worktree.runner.access().mode,
      tool_name: namesOf(call.name)[0],
      tool_input: input,
      tool_use_id: call.id,
      tool_response: result === undefined ? undefined : toClaudeResponse(call.name, input, result),
    };
    const { errors, ...verdict } = await this.member.fire({ event, hooks, fields }, signal);
    // A broken hook fails at every call.
    for (const text of errors.filter((error) => !this.#reported.has(error))) {
      this.#reported.add(text);
      this.activity.notice({ level: 'warning', member: worktree.name, text });
    }
    if (verdict.stop !== undefined) this.member.stop(`A ${event} hook stopped it: ${verdict.stop}`);
    return verdict;
  }
}
