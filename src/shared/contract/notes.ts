import { z } from 'zod';
import { LIMITS } from '../limits';
import { command, query, team } from './define';

const notesSchema = z.object({
  text: z.string(),
  /** What the next team in this repository starts with. */
  kept: z.string(),
});
export type TeamNotes = z.infer<typeof notesSchema>;

const page = z.string().max(LIMITS.description);

export const notesContract = {
  'notes.read': query({ team }, notesSchema),
  /** With the `base` that was edited, what members have added since then stays. */
  'notes.write': command({ team, text: page, base: page.optional() }, notesSchema),
  /** Keeps them as they are now, so that no agent writes to a later team unseen. */
  'notes.keep': command({ team, keep: z.boolean() }, notesSchema),
};
