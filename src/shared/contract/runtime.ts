import { z } from 'zod';
import { command, nothing, query } from './define';

const enteredKeySchema = z.object({
  /** Where the client keeps it. */
  source: z.enum(['keyring', 'memory']),
  apiKey: z.string().optional(),
  authToken: z.string().optional(),
});
export type EnteredKey = z.infer<typeof enteredKeySchema>;

export const runtimeContract = {
  /** The names of the teams that this runtime runs. */
  'runtime.running': query({}, z.array(z.string())),
  /** It wins over the environment's, and is stored nowhere. Teams that were refused try again. */
  'runtime.setKey': command({ key: enteredKeySchema.optional() }, nothing),
};
