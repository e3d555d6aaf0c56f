import { join, posix } from 'node:path';
import type { Trust } from '../../shared/contract/app';
import { KumikiError } from '../../shared/errors';
import {
  describeGrants,
  grantsIn,
  isSandboxOn,
  mergeGrants,
  SANDBOX_OFF,
  type SandboxGrants,
} from '../../shared/project/sandbox';
import type { Home } from '../store/home';
import { idleRules, type Rules } from './rules/rules';
import { type ClaudeFile, unhonouredIn, readClaudeFiles } from './claude/files';
import { commandIn, foldersDownTo, ruleFromRoot } from './folder';
import { byEvent, describeHook, HOOK_EVENTS, type Hooks } from './hooks';
import { findServers, type FoundServer, type McpServer } from './mcp-servers';
import { managedSays, type Restrictions, restrictionsOf, withHooksOn } from './claude/restrictions';
import { KUMIKI_FILE, type KumikiFile, readKumikiFile, rulesSchema } from './kumiki-file';
import { describeServer, trustOf } from './trust';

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
  env: Record<string, string>;
  mcpServers: Record<string, McpServer>;
  restrictions: Restrictions;
  /** What managed settings tell every agent, and the instruction files that settings leave out. */
  instructions: { managed: string[]; excludes: string[] };
  trust: Trust;
  /** Sentences that name the hooks and rules which Kumiki does not honour. Also in `problems`. */
  ignored: string[];
  problems: string[];
}

type Source = Pick<ClaudeFile, 'file' | 'owner' | 'folder' | 'hooks' | 'permissions'> &
  Partial<Pick<ClaudeFile, 'env' | 'convertedSandbox'>>;

type KumikiSource = Source & KumikiFile;

const COMMANDS = ['setup', 'teardown', 'check'] as const;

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
  const { home, repo, folder = '' } = where;
  const problems: string[] = [];
  const ownRules = (await home.readSettings()).permissions;
  checkRules(ownRules, home.settingsFile);
  const folders = foldersDownTo(folder);
  const kumikis: KumikiSource[] = [];
  for (const at of folders) {
    const file = posix.join(at, KUMIKI_FILE);
    kumikis.push({
      file,
      owner: 'repository',
      folder: at,
      ...(await readKumikiFile(join(repo, at))),
    });
  }
  const claudes = await readClaudeFiles(where, problems);
  const servers = await findServers(where, claudes, problems);
  const ownedBy = (owner: Source['owner']): ClaudeFile[] =>
    claudes.filter((one) => one.owner === owner);
  const sources = kumikis.flatMap((kumiki) => [
    kumiki,
    ...ownedBy('repository').filter((one) => one.folder === kumiki.folder),
  ]);
  const serversOn = servers.filter(({ isOff }) => !isOff);
  const trust = await trustOf(
    home,
    folders.map((at) => join(repo, at)),
    itemsToTrust(kumikis, sources, serversOn),
    itemsToTrust(kumikis, sources, servers),
  );

  const all: Source[] = [...ownedBy('user'), ...sources, ...ownedBy('organisation')];
  const isGranted = ({ owner }: Source): boolean => trust.trusted || owner !== 'repository';
  const granted = all.filter(isGranted);
  const isManagedOnly = managedSays(claudes, (one) => one.allowManagedPermissionRulesOnly);
  const rules = {
    allow: isManagedOnly
      ? rulesIn(ownedBy('organisation'), 'allow')
      : rulesIn(granted, 'allow', ownRules),
    ask: rulesIn(all, 'ask', ownRules),
    deny: [
      ...rulesIn(all, 'deny', ownRules),
      ...claudes.flatMap(({ convertedSandbox }) => convertedSandbox.denyRules),
    ],
  };
  const hooking = new Set<Source>([
    ...withHooksOn(claudes),
    ...(managedSays(claudes, (one) => one.allowManagedHooksOnly) ? [] : kumikis),
  ]);
  const [setup, teardown, check] = COMMANDS.map((kind) => {
    const nearest = nearestWith(kind, kumikis);
    return nearest?.[kind] && commandIn(nearest.folder, nearest[kind], folder);
  });
  // An organisation that lets no command out of the sandbox lets no repository widen it.
  const mayWiden =
    trust.trusted && !managedSays(claudes, (one) => one.sandbox.allowUnsandboxedCommands === false);
  const sandboxes = mayWiden ? kumikis.map(({ sandbox }) => sandbox) : [];
  const widening = claudes.filter(({ owner }) => mayWiden || owner !== 'repository');
  const ignored = [...(await unhonouredIn(claudes)), ...idleRules([...rules.deny, ...rules.ask])];
  return {
    folder,
    sandbox: {
      enabled: sandboxes.every((one) => isSandboxOn(one)),
      grants: mergeGrants(
        ...sandboxes.map((one) => grantsIn(one)),
        ...widening.map(({ convertedSandbox }) => convertedSandbox.grants),
      ),
    },
    ...(trust.trusted && { setup, teardown, check }),
    env: Object.fromEntries(granted.flatMap(({ env = {} }) => Object.entries(env))),
    hooks: hooksIn(
      granted.filter((source) => hooking.has(source)),
      folder,
    ),
    rules,
    mcpServers: Object.fromEntries(
      serversOn
        .filter(({ needsTrust }) => trust.trusted || !needsTrust)
        .map(({ name, server }) => [name, server]),
    ),
    restrictions: restrictionsOf(claudes, widening),
    instructions: {
      managed: ownedBy('organisation').flatMap(({ settings }) => settings.claudeMd ?? []),
      excludes: claudes.flatMap(({ settings }) => settings.claudeMdExcludes),
    },
    ignored,
    trust,
    problems: [...problems, ...ignored],
  };
}

function rulesIn(sources: Source[], kind: keyof Rules, own?: Rules): string[] {
  const rules = sources.flatMap(({ owner, folder, permissions }) =>
    permissions[kind].flatMap((rule) => [
      // Rules for every project are for the root's, and for the folder's.
      ...(owner === 'repository' ? [] : [rule]),
      ruleFromRoot(rule, folder),
    ]),
  );
  return [...new Set([...(own?.[kind] ?? []), ...rules])];
}

/** One that several files of a folder have runs once. */
function hooksIn(sources: Source[], teamFolder: string): Hooks {
  return byEvent((event) => {
    const hooks = sources.flatMap(({ folder, hooks: own }) => {
      const levelsUp = foldersDownTo(teamFolder).length - foldersDownTo(folder).length;
      return own[event].map(
        (hook) =>
          [
            `${levelsUp} ${describeHook(event, hook)}`,
            levelsUp ? { ...hook, levelsUp } : hook,
          ] as const,
      );
    });
    return [...new Map(hooks).values()];
  });
}

/** Refuses a misspelt rule, which would otherwise match nothing. */
export function checkRules(rules: Rules, where: string): void {
  const [issue] = rulesSchema.safeParse(rules).error?.issues ?? [];
  if (!issue) return;
  throw new KumikiError('invalid', {
    problem: `${where} has a bad rule under ${String(issue.path[0])} (${issue.message})`,
    fix: 'correct it',
  });
}

/** A folder's command replaces that of the folders above it. An empty one means none. */
const nearestWith = (
  kind: (typeof COMMANDS)[number],
  kumikis: KumikiSource[],
): KumikiSource | undefined => kumikis.findLast((kumiki) => kumiki[kind] !== undefined);

function itemsToTrust(
  kumikis: KumikiSource[],
  sources: Source[],
  servers: FoundServer[],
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
  for (const { file, hooks, permissions, env = {}, convertedSandbox } of sources) {
    for (const event of HOOK_EVENTS) {
      for (const hook of hooks[event]) {
        items.push({ kind: 'hook', text: describeHook(event, hook), file });
      }
    }
    for (const text of permissions.allow) items.push({ kind: 'allow', text, file });
    const reads = convertedSandbox?.paths.allowRead.map((path) => `read ${path}`) ?? [];
    for (const grant of [...describeGrants(mergeGrants(convertedSandbox?.grants)), ...reads]) {
      items.push({ kind: 'sandbox', text: `Commands may ${grant}`, file });
    }
    for (const [name, value] of Object.entries(env)) {
      items.push({ kind: 'variable', text: `${name}=${value}`, file });
    }
  }
  for (const { name, server, file, needsTrust } of servers) {
    if (needsTrust) items.push({ kind: 'mcp', text: describeServer(name, server), file });
  }
  return items;
}
