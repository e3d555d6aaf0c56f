import { z } from 'zod';
import { command, nothing, team } from './define';
import { stream } from './git/transfer';

/** A member's servers; with no member, those of what `server.run` runs in this process. */
const owner = { team, member: z.string().optional() };

/** Dev servers, a teammate's or in Try it. */
export const serverContract = {
  /** The ports on which they listen, the likeliest first. */
  'server.list': command(owner, z.array(z.number())),
  /** An address on loopback for the browser. It works until the server's shell or this process ends. */
  'server.open': command({ ...owner, port: z.number().int() }, z.object({ url: z.string() })),
  /** One TCP connection to it, for a client on another machine. */
  'server.connect': command({ ...owner, port: z.number().int() }, z.object({ stream })),
  /** Answers once this process no longer relays that address, or at once if it never had to. */
  'server.wait': command({ url: z.string() }, nothing),
  /** A guess at the command that starts the dev server in Try it. */
  'server.propose': command({ team }, z.object({ command: z.string().optional() })),
  /** Runs a command in Try it until it ends or is stopped. Its output comes as events of `job`. */
  'server.run': command(
    { team, command: z.string().trim().min(1), job: z.string() },
    z.object({ ending: z.enum(['stopped', 'ended', 'failed']) }),
  ),
  'server.stop': command({ job: z.string() }, nothing),
};
