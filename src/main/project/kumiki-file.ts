import { join } from 'node:path';
import { z } from 'zod';
import { sandboxSettingSchema } from '../../shared/project/sandbox';
import { parseRule } from './rules/rules';
import { readSettingsFile } from './files';
import { strictHooksSchema } from './hooks';

export const KUMIKI_FILE = '.kumiki.json';

const ruleList = z
  .array(
    z.string().refine((text) => parseRule(text) !== undefined, {
      error: ({ input }) => `${JSON.stringify(input)} is not a rule like Tool or Tool(specifier)`,
    }),
  )
  .default([]);
const ruleLists = { allow: ruleList, ask: ruleList, deny: ruleList };
export const rulesSchema = z.object(ruleLists);

const command = z.string().trim().optional();

/** Strict, since a misspelt `check` or `deny` would otherwise drop a safeguard without a word. */
export const kumikiFileSchema = z.strictObject({
  $schema: z.string().optional(),
  '//': z.unknown().optional(),
  setup: command,
  teardown: command,
  check: command,
  sandbox: sandboxSettingSchema.optional(),
  hooks: strictHooksSchema,
  permissions: z
    .strictObject({
      ...ruleLists,
      defaultMode: z.unknown().optional(),
      additionalDirectories: z.unknown().optional(),
    })
    .prefault({}),
});
export type KumikiFile = z.infer<typeof kumikiFileSchema>;

export const readKumikiFile = (repo: string): Promise<KumikiFile> =>
  readSettingsFile(join(repo, KUMIKI_FILE), kumikiFileSchema);
