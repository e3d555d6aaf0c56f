import { join, posix } from 'node:path';
import type { Trust } from '../../../shared/contract/app';
import { describeIssues, KumikiError } from '../../../shared/errors';
import {
  describeGrants,
  grantsIn,
  isSandboxOn,
  mergeGrants,
  SANDBOX_OFF,
  type SandboxGrants,
} from '../../../shared/sandbox';
import type { Home } from '../../store/home';
import { idleRules, type Rules } from '../permissions/rules';
import type { Environment } from '../shell/environment';
import { commandIn, foldersDownTo, ruleFromRoot } from './folder';
import type { Hook, HookEvent, Hooks, KumikiFile, McpServer } from './sources';
import { HOOK_EVENTS, readClaudeFile, readKumikiFile, readMcpFile, rulesSchema } from './sources';
import { describeHook, describeServer, trustOf } from './trust';

export { readRoles, type Role } from './roles';
export { grantTrust } from './trust';

/** What applies in a repository: the user's own settings, and as much of its own as is trusted. */
export interface Project {
  /** The sub-folder in which its commands run, or an empty string. */
  folder: string;
  setup?: string;
  teardown?: string;
  check?: string;
  sandbox: { enabled: boolean; grants: SandboxGrants };
  hooks: Hooks;
  rules: Rules;
  /** What Claude Code's settings add to the environment of commands. */
  env: Environment;
  mcpServers: Record<string, McpServer>;
  trust: Trust;
  problems: string[];
}

interface Source {
  /** Relative to the repository. */
  file: string;
  /** The folder whose settings it holds. */
  folder: string;
  hooks: Hooks;
  permissions: Rules;
  env?: Environment;
}

type KumikiSource = Source & KumikiFile;

const COMMANDS = ['setup', 'teardown', 'check'] as const;
export const KUMIKI_FILE = '.kumiki.json';
/** The local file can be committed like any other, so it needs trust too. */
const CLAUDE_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

/**
 * Reads the user's checkout, which no agent can change. A settings file that cannot be read is an
 * error, never a problem to pass over: it may hold deny rules.
 */
export async function readProject(where: {
  home: Home;
  claudeHome: string;
  repo: string;
  /** Its settings count on top of those of the folders above it. */
  folder?: string;
}): Promise<Project> {
  const { home, claudeHome, repo, folder = '' } = where;
  const problems: string[] = [];
  const ownRules = (await home.readSettings()).permissions;
  checkRules(ownRules, home.settingsFile);
  const userFile = join(claudeHome, 'settings.json');
  const user = { file: userFile, folder, ...(await readClaudeFile(userFile, problems)) };
  const folders = foldersDownTo(folder);
  const kumikis: KumikiSource[] = [];
  const sources: Source[] = [];
  for (const at of folders) {
    const file = posix.join(at, KUMIKI_FILE);
    const kumiki = { file, folder: at, ...(await readKumikiFile(join(repo, at))) };
    kumikis.push(kumiki);
    sources.push(kumiki);
    for (const file of CLAUDE_FILES.map((name) => posix.join(at, name))) {
      sources.push({ file, folder: at, ...(await readClaudeFile(join(repo, file), problems)) });
    }
  }
  const servers = await readMcpFile(repo, problems);

  const places = folders.map((at) => join(repo, at));
  const trust = await trustOf(home, places, itemsToTrust(kumikis, sources, servers));
  const all = [user, ...sources];
  const granted = trust.trusted ? all : [user];
  const rulesOf = (kind: keyof Rules, from: Source[]): string[] => {
    const rules = from.flatMap((source) =>
      source.permissions[kind].flatMap((rule) => {
        // The user's rules are for whichever project is open: the root's, and the folder's.
        if (source === user) return [rule, ruleFromRoot(rule, folder)];
        return ruleFromRoot(rule, source.folder);
      }),
    );
    return [...new Set([...ownRules[kind], ...rules])];
  };
  const hooksOf = (event: HookEvent): Hook[] => {
    const hooks = granted.flatMap((source) => source.hooks[event]);
    return [...new Map(hooks.map((hook) => [describeHook(event, hook), hook])).values()];
  };
  const rules = {
    allow: rulesOf('allow', granted),
    ask: rulesOf('ask', all),
    deny: rulesOf('deny', all),
  };
  const [setup, teardown, check] = COMMANDS.map((kind) => {
    const nearest = nearestWith(kind, kumikis);
    return nearest?.[kind] && commandIn(nearest.folder, nearest[kind], folder);
  });
  const sandboxes = trust.trusted ? kumikis.map(({ sandbox }) => sandbox) : [];
  return {
    folder,
    sandbox: {
      enabled: sandboxes.every((one) => isSandboxOn(one)),
      grants: mergeGrants(...sandboxes.map((one) => grantsIn(one))),
    },
    ...(trust.trusted && { setup, teardown, check }),
    env: Object.fromEntries(granted.flatMap(({ env = {} }) => Object.entries(env))),
    hooks: { TeammateIdle: hooksOf('TeammateIdle'), TaskCompleted: hooksOf('TaskCompleted') },
    rules,
    mcpServers: trust.trusted ? servers : {},
    trust,
    problems: [...problems, ...idleRules([...rules.deny, ...rules.ask])],
  };
}

/** Refuses a misspelt rule, which would otherwise match nothing. */
export function checkRules(rules: Rules, where: string): void {
  const { error } = rulesSchema.safeParse(rules);
  if (!error) return;
  throw new KumikiError(
    'invalid',
    `${where} has a bad rule (${describeIssues(error)}): correct it.`,
  );
}

/** A folder's command replaces that of the folders above it. An empty one means none. */
const nearestWith = (
  kind: (typeof COMMANDS)[number],
  kumikis: KumikiSource[],
): KumikiSource | undefined => kumikis.findLast((kumiki) => kumiki[kind] !== undefined);

function itemsToTrust(
  kumikis: KumikiSource[],
  sources: Source[],
  servers: Record<string, McpServer>,
): Trust['items'] {
  const items: Trust['items'] = [];
  for (const kind of COMMANDS) {
    const nearest = nearestWith(kind, kumikis);
    if (nearest?.[kind]) items.push({ kind, text: nearest[kind], file: nearest.file });
  }
  for (const { file, sandbox } of kumikis) {
    const grants = describeGrants(grantsIn(sandbox)).map((grant) => `Commands may ${grant}`);
    for (const text of isSandboxOn(sandbox) ? grants : [SANDBOX_OFF, ...grants]) {
      items.push({ kind: 'sandbox', text, file });
    }
  }
  for (const { file, hooks, permissions, env = {} } of sources) {
    for (const event of HOOK_EVENTS) {
      for (const hook of hooks[event]) {
        items.push({ kind: 'hook', text: describeHook(event, hook), file });
      }
    }
    for (const text of permissions.allow) items.push({ kind: 'allow', text, file });
    for (const [name, value] of Object.entries(env)) {
      items.push({ kind: 'variable', text: `${name}=${value}`, file });
    }
  }
  for (const [name, server] of Object.entries(servers)) {
    items.push({ kind: 'mcp', text: describeServer(name, server), file: '.mcp.json' });
  }
  return items;
}
