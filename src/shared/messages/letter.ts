import { z } from 'zod';

/** A message in words, ready for the model and the chat log. */
export const letterSchema = z.object({
  id: z.string(),
  from: z.string(),
  text: z.string(),
  /** `prompt`, or a structured message's type, such as `task_assignment`. */
  type: z.string().optional(),
  requestId: z.string().optional(),
  taskId: z.string().optional(),
});
export type Letter = z.infer<typeof letterSchema>;
