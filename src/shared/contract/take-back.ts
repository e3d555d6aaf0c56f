import { z } from 'zod';
import { descriptionSchema, taskIdSchema } from '../task';
import { command, team } from './define';

const affectedSchema = z.object({
  id: z.string(),
  subject: z.string(),
  /** `conflict` and `check`: it turns out to need what is taken back, though no edge said so. */
  cause: z.enum(['chosen', 'dependent', 'conflict', 'check']),
  /** The cause as a sentence, but for the chosen task. */
  why: z.string().optional(),
  /** The edges that were missing: it now waits for these. */
  newBlockers: z.array(z.string()),
  isDeleted: z.boolean(),
  /** Its work has been merged or pushed, so a new commit reverts it. */
  isReverted: z.boolean(),
});
export type Affected = z.infer<typeof affectedSchema>;

/** What taking a task back does. */
export const reachSchema = z.object({
  /** Those that go back to pending or are deleted, the chosen one first. */
  affected: z.array(affectedSchema),
  /** The ids of the tasks that stay landed, as new commits. */
  replayed: z.array(z.string()),
  /** How many of those landed with a check, and so get it again. */
  checked: z.number(),
});
export type Reach = z.infer<typeof reachSchema>;

const task = { team, id: taskIdSchema };
/** Deletes the task and all that wait for it. Otherwise they go back to pending. */
const target = { ...task, delete: z.boolean().default(false) };

export const takeBackContract = {
  /** It runs no check, so a failed one may still widen the reach. */
  'task.previewRevert': command(target, reachSchema),
  'task.revert': command({ ...target, reason: descriptionSchema.optional() }, reachSchema),
  /** Undoes the last time that this task was taken back. */
  'task.undoRevert': command(task, z.object({ restored: z.array(z.string()) })),
};
