import { z } from 'zod';
import { rememberedSchema } from '../project/remembered';
import { someGrantsSchema } from '../project/sandbox';
import { command, nothing } from './define';

const repo = z.string().min(1);

/** What Kumiki keeps for each repository, so that its next team asks nothing. */
export const rememberContract = {
  /** Those that have, or have had, a team, and are still there. */
  'repo.list': command({}, z.array(z.string())),
  'repo.remembered': command({}, z.array(rememberedSchema)),
  /** Adds to what is kept. The commands are for the project that `repo` lies in. */
  'repo.remember': command(
    {
      repo,
      setup: z.string().optional(),
      check: z.string().optional(),
      grants: someGrantsSchema.optional(),
    },
    nothing,
  ),
  /** `item` is one line of what is kept. Without it, all is forgotten. */
  'repo.forget': command({ repo, item: z.string().optional() }, nothing),
};
