import { z } from 'zod';

/** It may become an argument of `ssh`, so it can be no option, and means nothing to a shell. */
const hostNameSchema = z.string().regex(/^\w[\w.@-]{0,99}$/, {
  error: ({ input }) =>
    `${JSON.stringify(input)} cannot be a host's name: start with a letter or digit, and use only those and . _ - @.`,
});

/** Another machine that runs teams. */
export const hostSchema = z.object({
  name: hostNameSchema,
  /** A shell command that runs its arguments there. By default, `ssh` and the name. */
  via: z.string().trim().min(1, 'The command cannot be empty.').optional(),
  /** Kumiki has put a copy of itself there, which is run in place of the one on the PATH. */
  installed: z.boolean().optional(),
});
export type Host = z.infer<typeof hostSchema>;

export type OfflineCause =
  /** No answer, or the command failed. */
  | 'unreachable'
  /** It was online, and the link broke or fell silent. */
  | 'lost'
  /** Its `kumiki serve` was told to stop. Connecting again would start it. */
  | 'stopped'
  /** Unknown, or changed. */
  | 'host-key'
  | 'login'
  /** Its shell printed something, and never started Kumiki. */
  | 'shell'
  /** Kumiki is not there. */
  | 'missing'
  /** Its Kumiki cannot speak to this one. */
  | 'version'
  /** It sent what the contract does not allow. */
  | 'protocol';

export type HostState =
  /** The first try, or one that the user asked for. It stays `offline` during its own retries. */
  | { status: 'connecting' }
  | { status: 'online'; warning?: string }
  | {
      status: 'offline';
      cause: OfflineCause;
      /** For the user: the cause, then the fix. */
      message: string;
      /** It tries again by itself. Otherwise the user has something to do first. */
      retrying: boolean;
    };

/** Whether to offer to install this version there. */
export function needsInstall(state: HostState): boolean {
  return state.status === 'offline' && (state.cause === 'missing' || state.cause === 'version');
}
