import { z } from 'zod';

export const orderSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('stop-run') }),
  z.object({ type: z.enum(['interrupt', 'retry']), member: z.string() }),
  z.object({ type: z.literal('force-stop'), member: z.string() }),
  z.object({
    type: z.literal('land'),
    taskId: z.string(),
    note: z.string().optional(),
    commitMessage: z.string().optional(),
  }),
  z.object({
    type: z.literal('take-back'),
    key: z.string(),
    taskId: z.string(),
    delete: z.boolean(),
    reason: z.string().optional(),
  }),
  z.object({ type: z.literal('undo-take-back'), key: z.string() }),
]);
/** What the user can ask only of the process that holds the team's lease. */
export type Order = z.infer<typeof orderSchema>;
