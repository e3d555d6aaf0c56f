import { join } from 'node:path';
import type { Trust } from '../../../shared/contract/app';
import { describeIssues, KumikiError } from '../../../shared/errors';
import type { Home } from '../../store/home';
import { idleRules, type Rules } from '../permissions/rules';
import type { Hook, HookEvent, Hooks, KumikiFile, McpServer } from './sources';
import { HOOK_EVENTS, readClaudeFile, readKumikiFile, readMcpFile, rulesSchema } from './sources';
import { describeHook, describeServer, trustOf } from './trust';

export { readRoles, type Role } from './roles';
export { grantTrust } from './trust';

/** What applies in a repository: the user's own settings, and as much of its own as is trusted. */
export interface Project {
  setup?: string;
  teardown?: string;
  check?: string;
  hooks: Hooks;
  rules: Rules;
  mcpServers: Record<string, McpServer>;
  trust: Trust;
  problems: string[];
}

interface Source {
  file: string;
  hooks: Hooks;
  permissions: Rules;
}

const COMMANDS = ['setup', 'teardown', 'check'] as const;
const KUMIKI_FILE = '.kumiki.json';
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
}): Promise<Project> {
  const { home, claudeHome, repo } = where;
  const problems: string[] = [];
  const ownRules = (await home.readSettings()).permissions;
  checkRules(ownRules, home.settingsFile);
  const user = await readClaudeFile(join(claudeHome, 'settings.json'), problems);
  const kumiki = await readKumikiFile(repo);
  const sources: Source[] = [{ file: KUMIKI_FILE, ...kumiki }];
  for (const file of CLAUDE_FILES) {
    sources.push({ file, ...(await readClaudeFile(join(repo, file), problems)) });
  }
  const servers = await readMcpFile(repo, problems);

  const trust = await trustOf(home, repo, itemsToTrust(kumiki, sources, servers));
  const all = [user, ...sources];
  const granted = trust.trusted ? all : [user];
  const rulesOf = (kind: keyof Rules, from: Pick<Source, 'permissions'>[]): string[] => [
    ...new Set([...ownRules[kind], ...from.flatMap((source) => source.permissions[kind])]),
  ];
  const hooksOf = (event: HookEvent): Hook[] => {
    const hooks = granted.flatMap((source) => source.hooks[event]);
    return [...new Map(hooks.map((hook) => [describeHook(event, hook), hook])).values()];
  };
  const rules = {
    allow: rulesOf('allow', granted),
    ask: rulesOf('ask', all),
    deny: rulesOf('deny', all),
  };
  const { setup, teardown, check } = kumiki;
  return {
    ...(trust.trusted && { setup, teardown, check }),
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

function itemsToTrust(
  kumiki: KumikiFile,
  sources: Source[],
  servers: Record<string, McpServer>,
): Trust['items'] {
  const items: Trust['items'] = [];
  for (const kind of COMMANDS) {
    const text = kumiki[kind];
    if (text) items.push({ kind, text, file: KUMIKI_FILE });
  }
  for (const { file, hooks, permissions } of sources) {
    for (const event of HOOK_EVENTS) {
      for (const hook of hooks[event]) {
        items.push({ kind: 'hook', text: describeHook(event, hook), file });
      }
    }
    for (const text of permissions.allow) items.push({ kind: 'allow', text, file });
  }
  for (const [name, server] of Object.entries(servers)) {
    items.push({ kind: 'mcp', text: describeServer(name, server), file: '.mcp.json' });
  }
  return items;
}
