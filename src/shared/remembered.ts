import { z } from 'zod';
import { someGrantsSchema } from './sandbox';

const keptCommand = z.object({
  /** Empty for none. */
  command: z.string(),
  /** What the repository's settings said then. Once they say something else, they win. */
  insteadOf: z.string().optional(),
});

/** What the user chose to keep for one repository. */
export const rememberedSchema = z.object({
  repo: z.string(),
  /** By the folder that a team works in. The repository's own is `.`. */
  commands: z
    .record(z.string(), z.object({ setup: keptCommand, check: keptCommand }).partial())
    .optional(),
  grants: someGrantsSchema.optional(),
});
export type Remembered = z.infer<typeof rememberedSchema>;
