import { z } from 'zod';
import { LIMITS } from '../limits';

/** One message, as stored in an inbox. */
export const inboxEntrySchema = z.looseObject({
  from: z.string(),
  text: z.string(),
  timestamp: z.string(),
  read: z.boolean().default(false),
  summary: z.string().optional(),
  /** Outside writers may leave it out; the store gives them one. */
  id: z.string().optional(),
  /** Typed by a person or a model, so never a protocol message, whatever it looks like. */
  plain: z.boolean().optional(),
});
export type InboxEntry = z.infer<typeof inboxEntrySchema>;

/** A message with its address and state. */
export const mailSchema = inboxEntrySchema.extend({
  id: z.string(),
  to: z.string(),
  /** Absent while it is queued. */
  deliveredAt: z.number().optional(),
});
export type Mail = z.infer<typeof mailSchema>;

export const messageTextSchema = z
  .string()
  .max(LIMITS.message, `A message holds at most ${LIMITS.message} characters.`)
  .refine((text) => text.trim() !== '', 'A message cannot be empty.');
