/** Which MCP servers Claude Code would have in a project. */
import { basename, dirname, join, posix } from 'node:path';
import { z } from 'zod';
import { describeIssues } from '../../shared/errors';
import { parseJson, readText } from '../store/files';
import { matchesWildcard } from './rules/rules';
import type { ClaudeFile } from './claude/files';
import { orProblem, readSettingsFile } from './files';
import { foldersDownTo } from './folder';
import { managedDir } from './claude/managed';
import { managedSays } from './claude/restrictions';

/** Claude Code keeps history and caches in the same file. */
const MAX_STATE_BYTES = 50_000_000;

const strings = z.record(z.string(), z.string()).default({});
const stdioSchema = z.object({
  type: z.literal('stdio').default('stdio'),
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  env: strings,
});
const httpSchema = z.object({
  type: z.enum(['http', 'streamable-http', 'sse']).default('http'),
  url: z.string().min(1),
  headers: strings,
});

type StdioServer = z.infer<typeof stdioSchema> & {
  /** The folder of the repository that it belongs to. Absent if it is for every project. */
  folder?: string;
};
export type McpServer = StdioServer | z.infer<typeof httpSchema>;

export interface FoundServer {
  name: string;
  server: McpServer;
  file: string;
  /** It comes from a `.mcp.json`. */
  needsTrust: boolean;
  isOff: boolean;
}

const entries = z.record(z.string(), z.unknown());
const names = z.array(z.string()).default([]);
const listSchema = z.object({ mcpServers: entries.optional() });
const stateSchema = listSchema.extend({ projects: entries.default({}) });
const projectSchema = listSchema
  .extend({ disabledMcpjsonServers: names, disabledMcpServers: names })
  .prefault({});

/** User, project and local scope, in that order: of two with one name, the later wins. */
export async function findServers(
  { claudeHome, repo, folder = '' }: { claudeHome: string; repo: string; folder?: string },
  settings: ClaudeFile[],
  problems: string[],
): Promise<FoundServer[]> {
  const found: Omit<FoundServer, 'isOff'>[] = [];
  const add = (
    list: z.infer<typeof listSchema> | undefined,
    { file, at, needsTrust = false }: { file: string; at?: string; needsTrust?: boolean },
  ): void => {
    for (const [name, entry] of Object.entries(list?.mcpServers ?? {})) {
      const isHttp = typeof entry === 'object' && entry !== null && 'url' in entry;
      const { data, error } = (isHttp ? httpSchema : stdioSchema).safeParse(entry);
      if (error) {
        problems.push(
          `The MCP server "${name}" in ${file} was left out: ${describeIssues(error)}.`,
        );
        continue;
      }
      const server = data.type === 'stdio' ? { ...data, folder: at } : data;
      found.push({ name, server, file, needsTrust });
    }
  };

  const folders = foldersDownTo(folder);
  const state = await orProblem(problems, () => readState(claudeHome, repo, folders));
  if (state) add(state.user, { file: state.file });
  for (const at of folders) {
    const file = posix.join(at, '.mcp.json');
    const list = await orProblem(problems, () => readSettingsFile(join(repo, file), listSchema));
    add(list, { file, at, needsTrust: true });
  }
  const projects = state?.projects ?? [];
  for (const project of projects) add(project, { file: state?.file ?? '', at: project.at });

  // If the organisation has a list of its own, there are no other servers.
  const managedFile = join(managedDir(), 'managed-mcp.json');
  const managed = await readSettingsFile(managedFile, listSchema);
  add(managed, { file: managedFile });

  const rejected = [...projects, ...settings.map((file) => file.settings)].flatMap(
    (one) => one.disabledMcpjsonServers,
  );
  const disabled = projects.flatMap((project) => project.disabledMcpServers);
  return found.map((one) => ({
    ...one,
    isOff:
      (managed.mcpServers !== undefined && one.file !== managedFile) ||
      (one.needsTrust && rejected.includes(one.name)) ||
      disabled.includes(one.name) ||
      !passesLists(one, settings, one.file === managedFile),
  }));
}

/** `.claude.json` is in `$CLAUDE_CONFIG_DIR` if that is set, and else beside `~/.claude`. */
async function readState(
  claudeHome: string,
  repo: string,
  folders: string[],
): Promise<
  | {
      file: string;
      user: z.infer<typeof listSchema>;
      projects: (z.infer<typeof projectSchema> & { at: string })[];
    }
  | undefined
> {
  const places = [claudeHome, ...(basename(claudeHome) === '.claude' ? [dirname(claudeHome)] : [])];
  for (const file of places.map((place) => join(place, '.claude.json'))) {
    const text = await readText(file, { maxBytes: MAX_STATE_BYTES });
    if (!text?.trim()) continue;
    const user = parseJson(file, text, stateSchema);
    const projects = folders.map((at) => {
      const entry = JSON.stringify(user.projects[join(repo, at)] ?? {});
      return { ...parseJson(file, entry, projectSchema), at };
    });
    return { file, user, projects };
  }
  return undefined;
}

/** `deniedMcpServers` and `allowedMcpServers`. The organisation's own servers need not be listed. */
function passesLists(
  { name, server }: Pick<FoundServer, 'name' | 'server'>,
  files: ClaudeFile[],
  isManaged: boolean,
): boolean {
  type Entry = NonNullable<ClaudeFile['settings']['deniedMcpServers']>[number];
  const hasAddress = ({ serverCommand, serverUrl }: Entry): boolean =>
    server.type === 'stdio'
      ? JSON.stringify(serverCommand) === JSON.stringify([server.command, ...server.args])
      : serverUrl !== undefined &&
        [server.url, server.url.replace(/\/?(\?.*)?$/s, '')].some((url) =>
          matchesWildcard(serverUrl, url),
        );
  const hasName = ({ serverName }: Entry): boolean => serverName === name;

  const denied = files.flatMap(({ settings }) => settings.deniedMcpServers ?? []);
  if (denied.some((entry) => hasName(entry) || hasAddress(entry))) return false;
  const isManagedOnly = managedSays(files, (settings) => settings.allowManagedMcpServersOnly);
  const lists = files
    .filter(({ owner }) => !isManagedOnly || owner === 'organisation')
    .map(({ settings }) => settings.allowedMcpServers)
    .filter((list) => list !== undefined);
  if (isManaged || lists.length === 0) return true;
  // Anyone can choose a name, so it counts only where no address of this kind is listed.
  const allowed = lists.flat();
  const key = server.type === 'stdio' ? 'serverCommand' : 'serverUrl';
  return allowed.some(allowed.some((entry) => entry[key] !== undefined) ? hasAddress : hasName);
}
