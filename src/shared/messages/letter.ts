import { z } from 'zod';
import { imageTypeSchema } from './attachments';

/** A message in words, ready for the model and the chat log. */
export const letterSchema = z.object({
  id: z.string(),
  from: z.string(),
  text: z.string(),
  /** `prompt`, or a structured message's type, such as `task_assignment`. */
  type: z.string().optional(),
  requestId: z.string().optional(),
  taskId: z.string().optional(),
  /** An attached image, for an engine that can show it with the text, which names the file too. */
  image: z.object({ path: z.string(), mediaType: imageTypeSchema }).optional(),
});
export type Letter = z.infer<typeof letterSchema>;
