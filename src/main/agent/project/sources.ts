import { join } from 'node:path';
import { z } from 'zod';
import { describeIssues } from '../../../shared/errors';
import { sandboxSettingSchema } from '../../../shared/sandbox';
import { parseRule } from '../permissions/rules';
import type { Environment } from '../shell/environment';
import { variablesOf } from './env';
import { orProblem, readSettingsFile } from './files';

const timeout = z.number().positive().optional();
const hookSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('command'), command: z.string().min(1), timeout }),
  z.object({
    type: z.enum(['prompt', 'agent']),
    prompt: z.string().min(1),
    model: z.string().optional(),
    timeout,
  }),
]);
export type Hook = z.infer<typeof hookSchema>;

export const HOOK_EVENTS = ['TeammateIdle', 'TaskCompleted'] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];
export type Hooks = Record<HookEvent, Hook[]>;

const strings = z.record(z.string(), z.string()).default({});
const stdioServerSchema = z.object({
  type: z.literal('stdio').default('stdio'),
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  env: strings,
});
const httpServerSchema = z.object({
  type: z.enum(['http', 'streamable-http', 'sse']).default('http'),
  url: z.string().min(1),
  headers: strings,
});
export type McpServer = z.infer<typeof stdioServerSchema> | z.infer<typeof httpServerSchema>;

const ruleList = z
  .array(
    z.string().refine((text) => parseRule(text) !== undefined, {
      error: ({ input }) => `${JSON.stringify(input)} is not a rule like Tool or Tool(specifier)`,
    }),
  )
  .default([]);
const ruleLists = { allow: ruleList, ask: ruleList, deny: ruleList };
export const rulesSchema = z.object(ruleLists);

const hooksOf = <T extends z.ZodType>(
  handler: T,
  { strict = false } = {},
): z.ZodType<Record<HookEvent, z.output<T>[]>> => {
  const groups = z
    .array(z.object({ hooks: z.array(handler) }))
    .default([])
    .transform((list) => list.flatMap((group) => group.hooks));
  const events = { TeammateIdle: groups, TaskCompleted: groups };
  return strict ? z.strictObject(events).prefault({}) : z.object(events).prefault({});
};

const command = z.string().trim().optional();

/** Strict, since a misspelt `check` or `deny` would otherwise drop a safeguard without a word. */
const kumikiFileSchema = z.strictObject({
  $schema: z.string().optional(),
  '//': z.unknown().optional(),
  setup: command,
  teardown: command,
  check: command,
  sandbox: sandboxSettingSchema.optional(),
  hooks: hooksOf(hookSchema, { strict: true }),
  permissions: z
    .strictObject({
      ...ruleLists,
      defaultMode: z.unknown().optional(),
      additionalDirectories: z.unknown().optional(),
    })
    .prefault({}),
});
export type KumikiFile = z.infer<typeof kumikiFileSchema>;

/** Claude Code has settings and kinds of hook that mean nothing here. */
const claudeFileSchema = z.object({
  hooks: hooksOf(z.unknown()),
  env: z.record(z.string(), z.unknown()).default({}),
  permissions: z.object({ ...ruleLists, allow: z.array(z.string()).default([]) }).prefault({}),
});

export const readKumikiFile = (repo: string): Promise<KumikiFile> =>
  readSettingsFile(join(repo, '.kumiki.json'), kumikiFileSchema);

export async function readClaudeFile(
  path: string,
  problems: string[],
): Promise<{ hooks: Hooks; permissions: z.infer<typeof rulesSchema>; env: Environment }> {
  const { hooks, permissions, env } = await readSettingsFile(path, claudeFileSchema);
  // Claude Code writes these itself, and to lose one grants nothing.
  const allow = permissions.allow.filter((rule) => {
    if (parseRule(rule)) return true;
    problems.push(
      `The allow rule ${JSON.stringify(rule)} in ${path} is malformed and was left out.`,
    );
    return false;
  });
  const usable = (event: HookEvent): Hook[] =>
    hooks[event].flatMap((handler) => {
      const { data, error } = hookSchema.safeParse(handler);
      if (error) {
        problems.push(`A ${event} hook in ${path} was left out: ${describeIssues(error)}.`);
      }
      return data ?? [];
    });
  return {
    permissions: { ...permissions, allow },
    env: variablesOf(env, path, problems),
    hooks: { TeammateIdle: usable('TeammateIdle'), TaskCompleted: usable('TaskCompleted') },
  };
}

export async function readMcpFile(
  repo: string,
  problems: string[],
): Promise<Record<string, McpServer>> {
  const path = join(repo, '.mcp.json');
  const schema = z.object({ mcpServers: z.record(z.string(), z.looseObject({})).default({}) });
  const file = await orProblem(problems, () => readSettingsFile(path, schema));
  const servers = Object.entries(file?.mcpServers ?? {}).flatMap(([name, entry]) => {
    const { data, error } = ('url' in entry ? httpServerSchema : stdioServerSchema).safeParse(
      entry,
    );
    if (data) return [[name, data] as const];
    problems.push(`The MCP server "${name}" in ${path} was left out: ${describeIssues(error)}.`);
    return [];
  });
  return Object.fromEntries(servers);
}
