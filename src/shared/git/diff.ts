import { z } from 'zod';

export const fileDiffSchema = z.object({
  path: z.string(),
  oldPath: z.string().optional(),
  change: z.enum(['added', 'modified', 'deleted', 'renamed']),
  added: z.number(),
  removed: z.number(),
  /** The unified diff from its first `@@` line. Absent with `omitted`. */
  patch: z.string().optional(),
  omitted: z.enum(['binary', 'too-large']).optional(),
  /** In a merge: a conflict that no markers show, in a sentence. */
  conflict: z.string().optional(),
});
export type FileDiff = z.infer<typeof fileDiffSchema>;
