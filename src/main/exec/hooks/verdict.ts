import { z } from 'zod';
import { describeIssues } from '../../../shared/errors';
import { isObject, jsonIn } from '../../lib/json';
import { fromClaudeResponse } from './claude-call';

/** What one hook says, or all of an event's. */
export interface HookVerdict {
  /** The call must not run, the teammate must go on, or the task stay open, for this reason. */
  blocked?: string;
  /** The member must stop, for this reason. */
  stop?: string;
  /** The user must agree to the call, for this reason. */
  ask?: string;
  /** The call needs no consent, unless a rule asks for it. */
  allow?: true;
  /** Replaces the call's input. It has Claude Code's fields. */
  input?: Record<string, unknown>;
  /** Replaces its result. */
  output?: string;
  /** For the model. */
  context?: string;
  /** For the user. */
  message?: string;
}

const text = z.string().nullish();
const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: text,
  decision: text,
  reason: text,
  systemMessage: text,
  hookSpecificOutput: z
    .object({
      permissionDecision: z.enum(['allow', 'deny', 'ask', 'defer']).nullish(),
      permissionDecisionReason: text,
      additionalContext: text,
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
    })
    .nullish(),
});

/** From what a command hook printed. It throws if that is a JSON object of the wrong form. */
export function verdictOf(stdout: string, tool = ''): HookVerdict {
  const value = jsonIn(stdout);
  // Plain output is only a log.
  if (!isObject(value)) return {};
  const { data, error } = outputSchema.safeParse(value);
  if (error) throw new Error(`its JSON is not valid (${describeIssues(error)}).`);

  const said = (reason: string | null | undefined): string =>
    reason?.trim() ? reason : 'A hook asked for it, and gave no reason.';
  const own = data.hookSpecificOutput ?? {};
  const decision = own.permissionDecision;
  const why = said(own.permissionDecisionReason ?? data.reason);
  const output =
    own.updatedToolOutput ?? (tool.startsWith('mcp__') ? own.updatedMCPToolOutput : null);
  const message = data.systemMessage ?? undefined;
  if (data.continue === false) return { stop: said(data.stopReason), message };
  return {
    message,
    blocked: decision === 'deny' || data.decision === 'block' ? why : undefined,
    // `defer` leaves the decision to whoever runs the agent.
    ask: decision === 'ask' || decision === 'defer' ? why : undefined,
    allow: decision === 'allow' || data.decision === 'approve' || undefined,
    input: own.updatedInput ?? undefined,
    output: output === undefined || output === null ? undefined : fromClaudeResponse(output),
    context: own.additionalContext ?? undefined,
  };
}

/** Reasons add up. Of two replacements, the later counts. */
export function combined(verdicts: HookVerdict[]): HookVerdict {
  const joined = (key: 'blocked' | 'stop' | 'ask' | 'context' | 'message'): string | undefined =>
    verdicts.flatMap((verdict) => verdict[key] ?? []).join('\n\n') || undefined;
  const last = <Key extends keyof HookVerdict>(key: Key): HookVerdict[Key] =>
    verdicts.findLast((verdict) => verdict[key] !== undefined)?.[key];
  return {
    blocked: joined('blocked'),
    stop: joined('stop'),
    ask: joined('ask'),
    context: joined('context'),
    message: joined('message'),
    allow: last('allow'),
    input: last('input'),
    output: last('output'),
  };
}
