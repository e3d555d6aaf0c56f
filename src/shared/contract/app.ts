import { z } from 'zod';
import { foundEngineSchema } from '../agent/engines';
import { commandsSchema } from '../project/commands';
import { settingsSchema } from '../project/settings';
import { command, nothing, query } from './define';

const trustSchema = z.object({
  /** True also when there is nothing to trust. */
  trusted: z.boolean(),
  /** Changes when the items do. */
  digest: z.string(),
  items: z.array(
    z.object({
      kind: z.enum(['setup', 'teardown', 'check', 'hook', 'allow', 'mcp', 'variable', 'sandbox']),
      text: z.string(),
      file: z.string(),
    }),
  ),
});
export type Trust = z.infer<typeof trustSchema>;

export const appContract = {
  'app.info': query(
    {},
    z.object({
      version: z.string(),
      home: z.string(),
      platform: z.string(),
      logFile: z.string(),
      /** Where the key comes from; never the key. */
      key: z.enum(['environment', 'keyring', 'memory', 'none']),
      sandbox: z.object({ available: z.boolean(), reason: z.string().optional() }),
    }),
  ),
  /** With `repo`, also the settings that count in that folder. */
  'app.doctor': query(
    { repo: z.string().min(1).optional() },
    z.array(
      z.object({
        name: z.string(),
        ok: z.boolean(),
        /** It is not there, and nothing needs it. */
        absent: z.boolean().optional(),
        detail: z.string(),
        fix: z.string().optional(),
      }),
    ),
  ),
  /** The outside engines, whether installed or not. */
  'engine.list': query({}, z.array(foundEngineSchema)),
  'settings.read': command({}, settingsSchema),
  'settings.write': command({ settings: settingsSchema }, settingsSchema),
  'models.list': command(
    {},
    z.array(z.object({ id: z.string(), name: z.string(), priced: z.boolean() })),
  ),
  /** What a new team needs to know of a repository. */
  'repo.inspect': command(
    { repo: z.string().min(1) },
    z.object({
      root: z.string(),
      /** The project that `repo` is in: the root, or a sub-folder with settings or a manifest. */
      path: z.string(),
      branch: z.string().optional(),
      branches: z.array(z.string()),
      uncommitted: z.number(),
      /** The branches that lack commits of their upstream, as it was last fetched. */
      behind: z.array(z.object({ branch: z.string(), upstream: z.string(), commits: z.number() })),
      /** From its settings. */
      configured: commandsSchema,
      /** From its manifest. */
      proposed: commandsSchema,
      /** What the user chose to keep for it. A new team starts with these. */
      remembered: commandsSchema,
      roles: z.array(z.object({ name: z.string(), description: z.string() })),
      trust: trustSchema,
      /** Sentences that name the hooks and rules which Kumiki does not honour. */
      ignored: z.array(z.string()),
    }),
  ),
  /** Whether the project's settings, which the user has trusted, turn the sandbox off. */
  'repo.sandboxOff': query({ repo: z.string().min(1) }, z.boolean()),
  /** Refused if the items are no longer those of `digest`. */
  'repo.trust': command({ repo: z.string().min(1), digest: z.string() }, nothing),
};
