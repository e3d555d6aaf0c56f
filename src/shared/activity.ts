import { z } from 'zod';

export const memberStateSchema = z.enum([
  'working',
  'idle',
  'waiting',
  'retrying',
  'failed',
  'stopped',
]);
export type MemberState = z.infer<typeof memberStateSchema>;

export const memberStatusSchema = z.object({
  state: memberStateSchema,
  /** What it does or waits for, or why it failed. */
  detail: z.string().optional(),
  taskId: z.string().optional(),
  /** Its task is in the landing queue. */
  landing: z.boolean().optional(),
  /** The setup command is running in its worktree. */
  settingUp: z.boolean().optional(),
  /** The request that it waits for. */
  requestId: z.string().optional(),
  retryAt: z.number().optional(),
  /** The user interrupted it, and it waits for a message or a retry. */
  interrupted: z.boolean().optional(),
});
export type MemberStatus = z.infer<typeof memberStatusSchema>;

const at = z.number();

/** One line of a team's `events.jsonl`. A member's last `state` is its state while a run lives. */
export const teamEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), at, phase: z.enum(['started', 'ended']) }),
  memberStatusSchema.extend({ type: z.literal('state'), at, member: z.string() }),
  /** A step in a task's history, such as "landed" or "conflicts in src/cart.js". */
  z.object({ type: z.literal('task'), at, taskId: z.string(), by: z.string(), text: z.string() }),
  z.object({
    type: z.literal('notice'),
    at,
    level: z.enum(['info', 'warning', 'error']),
    text: z.string(),
    member: z.string().optional(),
    /** What a command printed. */
    output: z.string().optional(),
  }),
]);
export type TeamEvent = z.infer<typeof teamEventSchema>;
