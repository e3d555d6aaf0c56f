import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../../shared/errors';
import type { CommandRunner } from '../../../exec/command-runner';
import { sha256 } from '../../../lib/digest';
import type { McpServer } from '../../../project/mcp-servers';
import type { EngineTeam } from '../../engine';
import type { MemberTools, Tool } from '../tool';
import type { Listed } from './connect';
import { type Launcher, sharedLauncher, worktreeLauncher } from './launch';
import { ServerLink } from './link';
import { toApiSchema } from './schema';
import { callTool } from './tool';
import { onTrial } from './trial';

/** The API's limit for a tool's name. */
const MAX_NAME = 64;

/** By the name of the server. */
type Links = Map<string, ServerLink>;

interface McpServers {
  /** One member's tools. The project's own servers are started for it by its first call to each. */
  toolsFor: (runner: CommandRunner) => MemberTools;
  /** Also ends the members' own. */
  close: () => Promise<void>;
}

/** Of the repository. A server without one is shared by all members. */
const folderOf = (server: McpServer): string | undefined =>
  server.type === 'stdio' ? server.folder : undefined;

/** Learns the tools of all of them at once. One that fails is reported, and the rest work. */
export async function startServers(team: EngineTeam): Promise<McpServers> {
  const { env, ledger, mask } = team.sandbox;
  const onProblem = (text: string): void => team.onProblem(mask.text(text));
  const all = Object.entries(team.project.mcpServers);

  let empty: Promise<string> | undefined;
  const inEmptyFolder = async (): Promise<Launcher> =>
    sharedLauncher({ cwd: await (empty ??= mkdtemp(join(ledger.temp, 'm'))), env, ledger });
  const shared: Links = new Map();
  for (const [name, server] of all) {
    if (folderOf(server) !== undefined) continue;
    shared.set(name, new ServerLink(name, server, { env, launcher: inEmptyFolder }, onProblem));
  }

  function projectLinks(runner: CommandRunner, report = onProblem): Links {
    const links: Links = new Map();
    for (const [name, server] of all) {
      const folder = folderOf(server);
      if (folder === undefined) continue;
      const launcher = (): Promise<Launcher> =>
        worktreeLauncher(runner, folder, team.grants().outside);
      links.set(name, new ServerLink(name, server, { env, launcher }, report));
    }
    return links;
  }

  const listed = new Map<string, Listed[]>();
  /** Resolves to why some did not start. */
  const list = async (links: Links): Promise<string[]> => {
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
    onTrial(team, async (runner, setUp) => {
      const links = projectLinks(runner, () => undefined);
      let failures = await list(links);
      // Setup may take minutes, and many servers need none.
      if (failures.length > 0 && setUp) {
        failures = await setUp().then(
          () => list(links),
          () => failures,
        );
      }
      await closeAll(links);
      for (const failure of failures) onProblem(failure);
    });
  await Promise.all([
    // These links report their own failures.
    list(shared),
    all.length > shared.size &&
      listOnTrial().catch((error: unknown) =>
        onProblem(`The project's MCP servers could not be tried: ${messageOf(error)}`),
      ),
  ]);

  const offers = offersOf(
    all.map(([name]) => [name, listed.get(name) ?? []]),
    onProblem,
  );
  const open = new Set([shared]);
  return {
    toolsFor(runner) {
      const own = projectLinks(runner);
      open.add(own);
      const tools = offers.flatMap(({ server, tool, ...offer }): Tool[] => {
        const link = own.get(server) ?? shared.get(server);
        if (!link) return [];
        const effect = { kind: 'mcp', onlyReads: offer.readOnly } as const;
        return [{ ...offer, effectOf: () => effect, run: (call) => callTool(link, tool, call) }];
      });
      return { tools, close: () => closeAll(own).finally(() => open.delete(own)) };
    },
    async close() {
      await Promise.all([...open].map(closeAll));
    },
  };
}

async function closeAll(links: Links): Promise<void> {
  await Promise.allSettled([...links.values()].map((link) => link.close()));
}

type Offer = Pick<Tool, 'definition' | 'readOnly'> & { server: string; tool: string };

/** Without those for which the API would refuse every request. */
function offersOf(listed: [string, Listed[]][], onProblem: EngineTeam['onProblem']): Offer[] {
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
  const hash = sha256(full).slice(0, 8);
  return `${name.slice(0, MAX_NAME - hash.length - 1)}_${hash}`;
}
