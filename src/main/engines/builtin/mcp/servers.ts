import { createHash } from 'node:crypto';
import { messageOf } from '../../../../shared/errors';
import type { McpServer } from '../../../project/mcp-servers';
import type { Environment } from '../../../exec/environment/environment';
import type { Tool } from '../types';
import type { Listed } from './connect';
import type { Launcher } from './launch';
import type { Link } from './link';
import { toApiSchema } from './schema';
import { callTool } from './tool';

/** The API's limit for a tool's name. */
const MAX_NAME = 64;

/** The launcher, in one worktree, for the servers of a folder of the repository. */
export type LauncherFor = (folder: string) => Promise<Launcher>;

/** Gets a throwaway worktree, in which `setUp` runs the project's setup, if it has one. */
type TrialUse = (launcherFor: LauncherFor, setUp?: () => Promise<unknown>) => Promise<void>;

interface Host {
  /** Fills in `${NAME}`. */
  env: Environment;
  shared: () => Promise<Launcher>;
  onTrial: (use: TrialUse) => Promise<void>;
  onProblem: (text: string) => void;
}

export interface McpTools {
  tools: Tool[];
  close: () => Promise<void>;
}

interface McpServers {
  /** One member's tools. The project's own servers are started for it by its first call to each. */
  toolsFor: (launcherFor: LauncherFor) => McpTools;
  close: () => Promise<void>;
}

const folderOf = (server: McpServer): string | undefined =>
  server.type === 'stdio' ? server.folder : undefined;

/** Learns the tools of all of them at once. One that fails is reported, and the rest work. */
export async function startServers(
  servers: Record<string, McpServer>,
  host: Host,
): Promise<McpServers> {
  const all = Object.entries(servers);
  // The client is large, and most repositories have no server.
  const client = all.length > 0 ? await import('./link') : undefined;
  const linksTo = (
    launcher: (folder?: string) => Promise<Launcher>,
    ofProject: boolean,
    onProblem = host.onProblem,
  ): Map<string, Link> =>
    new Map(
      all.flatMap(([name, server]) => {
        const folder = folderOf(server);
        if (!client || ofProject !== (folder !== undefined)) return [];
        const place = { env: host.env, launcher: () => launcher(folder) };
        return [[name, new client.Link(name, server, place, onProblem)] as const];
      }),
    );
  const projectLinks = (
    launcherFor: LauncherFor,
    onProblem?: Host['onProblem'],
  ): Map<string, Link> => linksTo((folder = '') => launcherFor(folder), true, onProblem);

  const shared = linksTo(host.shared, false);
  const listed = new Map<string, Listed[]>();
  /** Resolves to why some did not start. */
  const list = async (links: Map<string, Link>): Promise<string[]> => {
    const failures = await Promise.all(
      [...links].map(async ([name, link]) => {
        try {
          if (!listed.has(name)) listed.set(name, (await link.open()).tools);
          return [];
        } catch (error) {
          return messageOf(error);
        }
      }),
    );
    return failures.flat();
  };
  const listOnTrial = (): Promise<void> =>
    host.onTrial(async (launcherFor, setUp) => {
      const links = projectLinks(launcherFor, () => undefined);
      let failures = await list(links);
      // Setup may take minutes, and many servers need none.
      if (failures.length > 0 && setUp) {
        failures = await setUp().then(
          () => list(links),
          () => failures,
        );
      }
      await closeAll(links);
      for (const failure of failures) host.onProblem(failure);
    });
  await Promise.all([
    // These links report their own failures.
    list(shared),
    all.length > shared.size &&
      listOnTrial().catch((error: unknown) =>
        host.onProblem(`The project's MCP servers could not be tried: ${messageOf(error)}`),
      ),
  ]);

  const offers = offersOf(
    all.map(([name]) => [name, listed.get(name) ?? []]),
    host.onProblem,
  );
  return {
    toolsFor(launcherFor) {
      const own = projectLinks(launcherFor);
      const tools = offers.flatMap(({ server, tool, ...offer }): Tool[] => {
        const link = own.get(server) ?? shared.get(server);
        if (!link) return [];
        const effect = { kind: 'mcp', onlyReads: offer.readOnly } as const;
        return [{ ...offer, effectOf: () => effect, run: (call) => callTool(link, tool, call) }];
      });
      return { tools, close: () => closeAll(own) };
    },
    close: () => closeAll(shared),
  };
}

async function closeAll(links: Map<string, Link>): Promise<void> {
  await Promise.allSettled([...links.values()].map((link) => link.close()));
}

type Offer = Pick<Tool, 'definition' | 'readOnly'> & { server: string; tool: string };

/** Without those for which the API would refuse every request. */
function offersOf(listed: [string, Listed[]][], onProblem: Host['onProblem']): Offer[] {
  const offers = new Map<string, Offer>();
  for (const [server, tools] of listed) {
    for (const { name: tool, description, inputSchema, annotations } of tools) {
      const name = nameFor(server, tool);
      try {
        if (offers.has(name)) throw new Error('another tool has that name');
        const input_schema = toApiSchema(inputSchema);
        const definition = { name, description: description ?? tool, input_schema };
        offers.set(name, {
          server,
          tool,
          definition,
          readOnly: annotations?.readOnlyHint === true,
        });
      } catch (error) {
        onProblem(`The MCP tool ${name} was left out: ${messageOf(error)}.`);
      }
    }
  }
  return [...offers.values()];
}

function nameFor(server: string, tool: string): string {
  const full = `mcp__${server}__${tool}`;
  const name = full.replace(/[^\w-]/g, '_');
  // Names in another script would otherwise all become the same underscores.
  if (name.length <= MAX_NAME && /^[ -~]*$/.test(full)) return name;
  const hash = createHash('sha256').update(full).digest('hex').slice(0, 8);
  return `${name.slice(0, MAX_NAME - hash.length - 1)}_${hash}`;
}
