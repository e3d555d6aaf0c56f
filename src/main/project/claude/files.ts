/** Claude Code's settings files: the user's, the repository's and the organisation's. */
import { dirname, join, posix } from 'node:path';
import { z } from 'zod';
import { exists } from '../../store/files';
import { CLAUDE_NAMES } from './tool-names';
import { parseRule, type Rules } from '../rules/rules';
import { claudeSandboxSchema, convertSandbox, type ConvertedSandbox } from './sandbox';
import { variablesOf } from './env';
import { readSettingsFile } from '../files';
import { foldersDownTo } from '../folder';
import { type Hooks, usableHooks } from '../hooks';
import { MANAGED_PROFILE, managedSettingsFiles } from './managed';
import { rulesSchema } from '../kumiki-file';

/** The local file can be committed like any other, so it needs trust too. */
const REPOSITORY_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

/** No rule is asked about the team's own tools, under either name. */
const TEAM_TOOLS = [
  ...['TaskCreate', 'TaskUpdate', 'TaskList', 'TaskGet', 'SendMessage', 'NotebookEdit'],
  ...['SpawnTeammate', 'AskUser', 'SubmitPlan'].flatMap((name) => CLAUDE_NAMES.get(name) ?? []),
];

const names = z.array(z.string()).default([]);
const flag = z.boolean().optional();
const serverEntries = z
  .array(
    z.object({
      serverName: z.string().optional(),
      serverCommand: z.array(z.string()).optional(),
      serverUrl: z.string().optional(),
    }),
  )
  .optional();

const fileSchema = z.object({
  hooks: z.record(z.string(), z.unknown()).default({}),
  env: z.record(z.string(), z.unknown()).default({}),
  permissions: rulesSchema
    .extend({
      allow: names,
      defaultMode: z.unknown().optional(),
      additionalDirectories: z.unknown().optional(),
      disableBypassPermissionsMode: z.unknown().optional(),
    })
    .prefault({}),
  sandbox: claudeSandboxSchema,
  disableBypassPermissionsMode: z.unknown().optional(),
  disableAllHooks: flag,
  disabledMcpjsonServers: names,
  allowedMcpServers: serverEntries,
  deniedMcpServers: serverEntries,
  claudeMdExcludes: names,
  enabledPlugins: z.record(z.string(), z.unknown()).catch({}),
  // These count only in managed settings.
  allowManagedHooksOnly: flag,
  allowManagedPermissionRulesOnly: flag,
  allowManagedMcpServersOnly: flag,
  claudeMd: z.string().optional(),
});

export interface ClaudeFile {
  /** Relative to the repository if it is the repository's. */
  file: string;
  owner: 'user' | 'repository' | 'organisation';
  /** The folder of the repository that it is for. */
  folder: string;
  hooks: Hooks;
  permissions: Rules;
  env: Record<string, string>;
  convertedSandbox: ConvertedSandbox;
  settings: z.infer<typeof fileSchema>;
  /** A sentence that names what it holds and Kumiki does not honour, if anything. */
  ignored: string[];
}

/** In Claude Code's order of precedence, the last winning. With no `repo`, those of every project. */
export async function readClaudeFiles(
  { claudeHome, repo, folder = '' }: { claudeHome: string; repo?: string; folder?: string },
  problems: string[],
): Promise<ClaudeFile[]> {
  const places: Pick<ClaudeFile, 'file' | 'owner' | 'folder'>[] = [
    { file: join(claudeHome, 'settings.json'), owner: 'user', folder },
    ...(repo === undefined ? [] : foldersDownTo(folder)).flatMap((at) =>
      REPOSITORY_FILES.map((name) => ({
        file: posix.join(at, name),
        owner: 'repository' as const,
        folder: at,
      })),
    ),
    ...(await managedSettingsFiles()).map((file) => ({
      file,
      owner: 'organisation' as const,
      folder,
    })),
  ];
  const files: ClaudeFile[] = [];
  for (const place of places) {
    const path = place.owner === 'repository' ? join(repo ?? '', place.file) : place.file;
    files.push(interpret(place, path, await readSettingsFile(path, fileSchema), problems));
  }
  return files;
}

/** A sentence for each of these files that holds something which Kumiki does not honour. */
export async function unhonouredIn(files: ClaudeFile[]): Promise<string[]> {
  const profile = process.platform === 'darwin' && (await exists(MANAGED_PROFILE));
  return [
    ...files.flatMap(({ ignored }) => ignored),
    ...(profile ? [`Kumiki does not honour the managed settings in ${MANAGED_PROFILE}.`] : []),
  ];
}

function interpret(
  place: Pick<ClaudeFile, 'file' | 'owner' | 'folder'>,
  path: string,
  settings: ClaudeFile['settings'],
  problems: string[],
): ClaudeFile {
  const ignored = new Set<string>();
  const ignore = (what: string): void => void ignored.add(what);
  const { permissions, enabledPlugins } = settings;
  // Claude Code writes these itself, and to lose one grants nothing.
  const allow = permissions.allow.filter((rule) => {
    if (parseRule(rule)) return true;
    problems.push(
      `The allow rule ${JSON.stringify(rule)} in ${path} is malformed and was left out.`,
    );
    return false;
  });
  const hooks = usableHooks(settings.hooks, ignore);
  const base = place.owner === 'repository' ? place.folder : dirname(path);
  const converted = convertSandbox(settings.sandbox, base, ignore);

  for (const rule of [...permissions.deny, ...permissions.ask]) {
    const { tool = '', specifier } = parseRule(rule) ?? {};
    const isForInput = tool.startsWith('mcp__') && specifier !== undefined;
    if (isForInput || TEAM_TOOLS.includes(tool)) ignore(`the rule ${rule}`);
  }
  const { defaultMode, additionalDirectories } = permissions;
  if (typeof defaultMode === 'string' && ['default', 'plan', 'dontAsk'].includes(defaultMode)) {
    ignore(`defaultMode "${defaultMode}" (a team has a mode of its own)`);
  }
  if ([additionalDirectories ?? []].flat().length > 0) ignore('additionalDirectories');
  for (const [plugin, isOn] of Object.entries(enabledPlugins)) {
    if (isOn) ignore(`the plugin ${plugin}`);
  }
  const list = new Intl.ListFormat('en', { type: 'disjunction' }).format(ignored);
  return {
    ...place,
    hooks,
    settings,
    permissions: { allow, ask: permissions.ask, deny: permissions.deny },
    env: variablesOf(settings.env, path, problems),
    convertedSandbox: converted,
    ignored: ignored.size > 0 ? [`Kumiki does not honour ${list} in ${place.file}.`] : [],
  };
}
