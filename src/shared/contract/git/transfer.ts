import { z } from 'zod';
import { command, nothing, team } from '../define';

const commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
/** Names bytes that flow through this connection, until either end closes them. */
export const stream = z.string().max(100);

/** What a client on another machine has in place of this one's disk and network. */
export const transferContract = {
  /** The folders in `path`, or in the nearest folder above it. By default, in the user's home. */
  'folder.list': command(
    { path: z.string().optional() },
    z.object({
      path: z.string(),
      parent: z.string().optional(),
      folders: z.array(z.object({ name: z.string(), path: z.string(), isRepo: z.boolean() })),
    }),
  ),
  /** A git pack of what the team branch holds beyond the commits that the client has. */
  'team.pack': command({ team, have: z.array(commit) }, z.object({ tip: commit, stream })),
  /** Waits for the next bytes. Null at their end. */
  'stream.read': command({ stream }, z.base64().nullable()),
  /** Answers once they are taken. Null says that no more will come. */
  'stream.write': command({ stream, data: z.base64().nullable() }, nothing),
  'stream.close': command({ stream }, nothing),
};
