import { homedir } from 'node:os';
import {
  fromClaudeInput,
  namesOf,
  toClaudeInput,
  toClaudeResponse,
} from '../../exec/hooks/claude-call';
import { isHookFor } from '../../exec/hooks/match';
import type { Verdict } from '../../exec/hooks/verdict';
import type { Tool, ToolCall, ToolContent } from '../../engines/builtin/types';
import { paragraphs } from '../../lib/text';
import { fireHooks } from '../landing/hooks';
import type { Run } from '../run/run';
import { accessOf } from '../access';

/** What the `PreToolUse` hooks made of a call. */
export interface Hooked extends Pick<Verdict, 'blocked' | 'ask' | 'allow' | 'context'> {
  call: ToolCall;
}

/** One member's `PreToolUse` and `PostToolUse` hooks. */
export class ToolHooks {
  /** By key: the calls that have passed the gate and not yet run. */
  readonly #passed = new Map<string, Hooked>();
  readonly #reported = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly name: string,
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

  pass(hooked: Hooked): void {
    this.#passed.set(hooked.call.key, hooked);
  }

  /** The tool, run with the input that passed the gate, and followed by its hooks. */
  around(tool: Tool): Tool {
    return {
      ...tool,
      run: async (given) => {
        const { key, signal } = given;
        // A call that is taken up after a crash passed the gate of another process.
        const { call, blocked, context } =
          this.#passed.get(key) ?? (await this.before(given, signal));
        this.#passed.delete(key);
        if (blocked) throw new Error(blocked);
        const result = await tool.run({ ...given, input: call.input });
        const after = await this.#fire(call, signal, result);
        const notes = paragraphs(
          context && `From a PreToolUse hook: ${context}`,
          after.blocked && `The call has run, but a PostToolUse hook objects: ${after.blocked}`,
          after.context && `From a PostToolUse hook: ${after.context}`,
        );
        return withNotes(after.output === '' ? '(no output)' : (after.output ?? result), notes);
      },
    };
  }

  /** With a `result`, the hooks that come after the call. */
  async #fire(call: ToolCall, signal: AbortSignal, result?: ToolContent): Promise<Verdict> {
    const { run, name } = this;
    const { project, repo, host } = run.context;
    const event = result === undefined ? 'PreToolUse' : 'PostToolUse';
    if (project.hooks[event].length === 0) return {};
    const worktree = run.worktree(name);
    const roots = {
      worktree: worktree.path,
      repo: repo.root,
      userHome: host.env.HOME ?? homedir(),
    };
    const place = { roots, folder: project.folder };
    const hooks = project.hooks[event].filter((hook) => isHookFor(hook, call, place));
    if (hooks.length === 0) return {};

    await worktree.warm(signal);
    const input = toClaudeInput(call, worktree.path);
    const fields = {
      permission_mode: accessOf(run.config, name, run.members.get(name)?.assignment.toldTaskId)
        .mode,
      tool_name: namesOf(call.name)[0],
      tool_input: input,
      tool_use_id: call.id,
      tool_response: result === undefined ? undefined : toClaudeResponse(call.name, input, result),
    };
    const { errors, ...verdict } = await fireHooks(run, worktree, { event, hooks, fields }, signal);
    // A broken hook fails at every call.
    for (const text of errors.filter((error) => !this.#reported.has(error))) {
      this.#reported.add(text);
      run.notice({ level: 'warning', member: name, text });
    }
    if (verdict.stop !== undefined) {
      run.members.get(name)?.stopAsFailed(`A ${event} hook stopped it: ${verdict.stop}`);
    }
    return verdict;
  }
}

function withNotes(content: ToolContent, notes: string): ToolContent {
  if (!notes) return content;
  return typeof content === 'string'
    ? paragraphs(content, notes)
    : [...content, { type: 'text', text: notes }];
}
