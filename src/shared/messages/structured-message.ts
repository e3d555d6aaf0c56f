import { z } from 'zod';
import { describeIssues } from '../errors';
import type { InboxEntry } from './mail';
import { modeSchema } from '../team';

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
type Parsed = z.infer<typeof messageSchema>;
/** The JSON in the `text` of mail that code sent, rather than a person or a model. */
export type StructuredMessage<Type extends Parsed['type'] = Parsed['type']> = Extract<
  Parsed,
  { type: Type }
>;

const TYPES = new Set<unknown>(messageSchema.options.map((option) => option.shape.type.value));

type Content =
  | { kind: 'text' }
  | { kind: 'message'; message: StructuredMessage }
  | { kind: 'malformed'; problem: string };

/** Unchecked. Mail that was typed has none, whatever it looks like. */
export function fieldsOf({
  text,
  plain,
}: Pick<InboxEntry, 'text' | 'plain'>): Record<string, unknown> | undefined {
  if (plain || !text.trimStart().startsWith('{')) return undefined;
  try {
    const fields = JSON.parse(text) as Record<string, unknown>;
    return { requestId: fields.request_id, ...fields };
  } catch {
    return undefined;
  }
}

export function contentOf(entry: InboxEntry): Content {
  const fields = fieldsOf(entry);
  if (!fields || !TYPES.has(fields.type)) return { kind: 'text' };
  const parsed = messageSchema.safeParse(fields);
  return parsed.success
    ? { kind: 'message', message: parsed.data }
    : { kind: 'malformed', problem: describeIssues(parsed.error) };
}

/** The `text` of a structured inbox entry. */
export function encode(from: string, message: StructuredMessage): string {
  return JSON.stringify({ ...message, from, timestamp: new Date().toISOString() });
}
