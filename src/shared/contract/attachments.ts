import { z } from 'zod';
import { attachmentIdSchema } from '../messages/attachments';
import { command, query, team } from './define';

/** Without a team, it is for the goal of one that is yet to be made. */
const owner = { team: team.optional() };

/** What helps to write a goal, a task or a message. */
export const attachmentContract = {
  /** Stores a file. It is attached to any text that then holds `[NAME](attachment:ID)`. */
  'attachment.add': command(
    { ...owner, name: z.string().min(1), base64: z.string() },
    z.object({ id: z.string(), name: z.string() }),
  ),
  /** `image` is a data URL, if it is an image. */
  'attachment.show': query(
    { ...owner, id: attachmentIdSchema },
    z.object({ name: z.string(), bytes: z.number(), image: z.string().optional() }),
  ),
  /** The files of a branch or commit, from the repository's root. */
  'repo.paths': command(
    { repo: z.string().min(1), ref: z.string().min(1).default('HEAD') },
    z.array(z.string()),
  ),
};
