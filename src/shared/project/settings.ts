import { z } from 'zod';
import { BUILTIN, engineNameSchema, engineSettingSchema } from '../agent/engines';
import { DEFAULT_MODEL, effortSchema } from '../agent/models';
import { sandboxSettingSchema, whyNoDomain } from './sandbox';
import { modeSchema } from '../team';
import { budgetSchema, priceSchema } from '../agent/usage';

const rules = z.array(z.string()).default([]);

/** The user's `settings.json`, in Kumiki's home. */
export const settingsSchema = z.looseObject({
  /** For new teams: the lead's, and by default the teammates'. */
  engine: engineNameSchema.optional(),
  teammateEngine: engineNameSchema.optional(),
  engines: z
    .record(
      engineNameSchema.refine((name) => name !== BUILTIN, 'The built-in engine has no command'),
      engineSettingSchema,
    )
    .default({}),
  /** These two are the built-in engine's. */
  model: z.string().min(1).default(DEFAULT_MODEL),
  teammateModel: z.string().min(1).optional(),
  /** The lead's, and by default the teammates'. */
  effort: effortSchema.optional(),
  teammateEffort: effortSchema.optional(),
  /** The tokens of history at which the built-in engine compacts, as each request pays for them. */
  compactAtTokens: z.number().int().min(20_000).default(160_000),
  budget: budgetSchema.default(25),
  mode: modeSchema.default('acceptEdits'),
  teammates: z.number().int().min(1).max(200).default(8),
  parallelChecks: z.number().int().min(1).max(64).default(8),
  checkTimeoutSeconds: z.number().positive().default(1800),
  /** How long an agent has to answer a shutdown request before it goes to the user. */
  shutdownDeadlineSeconds: z.number().positive().default(120),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  workspaceId: z.string().trim().min(1).optional(),
  /** How long the API may be silent before a request is sent again. A minute, if not set. */
  stallSeconds: z.number().positive().max(300).optional(),
  /** By model id or alias. These win over the known prices. */
  prices: z.record(z.string(), priceSchema).default({}),
  permissions: z.strictObject({ allow: rules, ask: rules, deny: rules }).prefault({}),
  sandbox: sandboxSettingSchema.default(true),
  /** Domains that sandboxed commands may reach without asking. */
  allowedDomains: z.array(z.string()).default([]),
  /** Commands that open a folder. These and `theme` are the client's: no runtime acts on them. */
  editor: z.string().optional(),
  terminal: z.string().optional(),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
});
export type Settings = z.infer<typeof settingsSchema>;

/** A warning for each name that is no setting or no domain. It stays in the file, which a newer Kumiki may share. */
export function misspeltSettings(settings: Settings): string[] {
  const domains = settings.allowedDomains.flatMap((domain) => {
    const why = whyNoDomain(domain);
    return why ? `${JSON.stringify(domain)} in allowedDomains allows nothing: ${why}.` : [];
  });
  return Object.keys(settings)
    .filter((name) => !Object.hasOwn(settingsSchema.shape, name) && !name.startsWith('$'))
    .map(
      (name) => `${JSON.stringify(name)} in Kumiki's settings.json is no setting, and is ignored.`,
    )
    .concat(domains);
}
