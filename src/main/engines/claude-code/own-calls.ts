import type { Action } from '../../permissions/action';
import type { OutsideMember } from '../outside/outside-engine';
import { outputTextOf } from '../tools/output';
import type { Permit } from '../engine';
import type { ToolContent } from '../tools/tool';
import { SERVED } from './launch';
import type { HookInput } from './messages';

type HookOf<Event> = Extract<HookInput, { hook_event_name: Event }>;

interface Call {
  name: string;
  input: unknown;
  /** It goes to Kumiki's server, which judges and logs it. */
  isServed?: boolean;
  key?: string;
  permit?: Permit;
}

const actionOf = (tool: string, input: unknown): Action =>
  tool === 'WebSearch'
    ? { tool, input, kind: 'mcp', onlyReads: true }
    : { tool, input, kind: 'unknown' };

/** The calls that Claude Code runs or refuses by itself. Its callbacks put each before the gate. */
export class OwnCalls {
  readonly #calls = new Map<string, Call>();

  constructor(private readonly member: Pick<OutsideMember, 'seat' | 'record' | 'mask'>) {}

  /** The model has made it. One with a name that Claude Code does not know reaches no callback. */
  made(id: string, name: string, input: unknown): void {
    this.#calls.set(id, { name, input, ...this.#calls.get(id) });
  }

  async before(hook: HookOf<'PreToolUse'>, signal: AbortSignal): Promise<object> {
    const { tool_use_id: id, tool_name: name, tool_input: input } = hook;
    const call: Call = { name, input, isServed: name.startsWith(SERVED) };
    this.#calls.set(id, call);
    if (call.isServed) return { permissionDecision: 'allow' };

    const { seat, record } = this.member;
    const { key } = await record.called(call);
    call.key = key;
    const actionWith = (given: unknown): Action => actionOf(name, given);
    call.permit = await seat.permit({ id, key, name, input, resumed: false, actionWith }, signal);
    if (!call.permit.allowed) {
      return { permissionDecision: 'deny', permissionDecisionReason: call.permit.reason };
    }
    await record.started(key);
    return { permissionDecision: 'allow', updatedInput: call.permit.input };
  }

  /** For when a rule in the user's settings has it ask again, which the gate has seen to. */
  isAllowed(id: string): boolean {
    const call = this.#calls.get(id);
    return Boolean(call?.isServed) || Boolean(call?.permit?.allowed);
  }

  async after({
    tool_use_id: id,
    tool_response: response,
  }: HookOf<'PostToolUse'>): Promise<object> {
    const permit = this.#calls.get(id)?.permit;
    if (!permit?.allowed) return {};
    this.member.seat.report({ type: 'worked', mayHaveChangedFiles: false });
    const { replacement, notes } = await permit.after(JSON.stringify(response));
    // It takes only an output of the tool's own shape, and this is that of WebSearch.
    const updatedToolOutput = replacement && { ...(response as object), results: [replacement] };
    return { updatedToolOutput, additionalContext: notes || undefined };
  }

  async ended(id: string, content: ToolContent, isError: boolean): Promise<void> {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (!call || call.isServed) return;
    const { record, mask } = this.member;
    const key = call.key ?? (await record.called(call)).key;
    await record.answered(key, { content: mask.text(outputTextOf(content)), isError });
  }
}
