import { z } from 'zod';
import { describeIssues } from '../../../shared/errors';
import type { InboxEntry } from '../../../shared/mail';
import { modeSchema } from '../../../shared/team';

const requestId = z.string();
const text = z.string().optional();
const verdict = { requestId, approved: z.boolean(), feedback: text };

const messageSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('task_assignment'),
    taskId: z.string(),
    subject: z.string(),
    description: z.string(),
    assignedBy: z.string(),
    blockers: z.array(z.object({ id: z.string(), subject: z.string(), note: text })).default([]),
    /** What the owner must know about the state of its worktree. */
    remarks: z.array(z.string()).default([]),
  }),
  z.object({
    type: z.literal('idle_notification'),
    idleReason: z.enum(['available', 'interrupted', 'failed']).default('available'),
    result: text,
    failureReason: text,
    /** Its messages to peers. */
    summary: text,
  }),
  z.object({ type: z.literal('teammate_terminated'), message: z.string() }),
  /** Kumiki's own words. A `quiet` notice waits for its recipient's next turn. */
  z.object({
    type: z.literal('notice'),
    text: z.string(),
    quiet: z.boolean().optional(),
    /** The task that it says is no longer its recipient's. */
    taskId: z.string().optional(),
  }),

  z.object({ type: z.literal('shutdown_request'), requestId, reason: text }),
  z.object({ type: z.literal('shutdown_approved'), requestId }),
  z.object({ type: z.literal('shutdown_rejected'), requestId, reason: text }),
  z.object({ type: z.literal('plan_approval_request'), requestId, planContent: z.string() }),
  z.object({
    type: z.literal('plan_approval_response'),
    ...verdict,
    permissionMode: modeSchema.exclude(['plan']).optional(),
  }),
  z.object({
    type: z.literal('permission_response'),
    requestId,
    subtype: z.enum(['success', 'error']),
    error: text,
  }),
  z.object({ type: z.literal('question_response'), ...verdict }),
  z.object({ type: z.literal('review_response'), ...verdict }),
]);
export type Message = z.infer<typeof messageSchema>;
export type MessageOf<Type extends Message['type']> = Extract<Message, { type: Type }>;

const TYPES = new Set<unknown>(messageSchema.options.map((option) => option.shape.type.value));

export type Content =
  { kind: 'text' } | { kind: 'message'; message: Message } | { kind: 'malformed'; problem: string };

function jsonObject(source: string): Record<string, unknown> | undefined {
  if (!source.trimStart().startsWith('{')) return undefined;
  try {
    return JSON.parse(source) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

/** What an entry holds. One that was typed is text, whatever it looks like. */
export function contentOf(entry: InboxEntry): Content {
  const fields = entry.plain ? undefined : jsonObject(entry.text);
  if (!fields || !TYPES.has(fields.type)) return { kind: 'text' };
  const parsed = messageSchema.safeParse({ requestId: fields.request_id, ...fields });
  return parsed.success
    ? { kind: 'message', message: parsed.data }
    : { kind: 'malformed', problem: describeIssues(parsed.error) };
}

/** The `text` of a structured inbox entry. */
export function encode(from: string, message: Message): string {
  return JSON.stringify({ ...message, from, timestamp: new Date().toISOString() });
}
