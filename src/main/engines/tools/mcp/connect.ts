import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { z } from 'zod';
import { messageOf } from '../../../../shared/errors';
import { LONGEST_TIMER_MS, withTimeLimit } from '../../../lib/awake-time';
import type { McpServer } from '../../../project/mcp-servers';
import { fetchFor, proxiesOf } from '../../../lib/network/proxy';
import type { Environment } from '../../../exec/environment/environment';
import type { Launcher } from './launch';
import { ProcessTransport } from './process-transport';

const START_TIMEOUT_MS = 30_000;

/** The client's own schema would refuse the whole list for one tool's. */
const pageSchema = z.object({
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string().optional().catch(undefined),
      inputSchema: z.unknown().optional(),
      annotations: z.object({ readOnlyHint: z.unknown().optional() }).optional().catch(undefined),
    }),
  ),
  nextCursor: z.string().nullish(),
});
export type Listed = z.infer<typeof pageSchema>['tools'][number];

export interface McpConnection {
  client: Client;
  tools: Listed[];
  /** Settles once it is closed, for whatever reason, with the last of what the server wrote to stderr. */
  ended: Promise<string>;
}

/** `env` fills in `${NAME}`. */
export async function connect(
  server: McpServer,
  env: Environment,
  launcher: Launcher,
): Promise<McpConnection> {
  const client = new Client({ name: 'kumiki', version: '1' });
  const transport = await transportFor(
    server,
    { ...env, CLAUDE_PROJECT_DIR: launcher.projectDir },
    launcher,
  );
  const lastWords = (): string =>
    transport instanceof ProcessTransport ? transport.lastWords : '';
  const ended = new Promise<string>((resolve) => {
    client.onclose = () => resolve(lastWords());
  });
  // It must not fire later: the client would then cancel requests that are long over.
  return withTimeLimit(START_TIMEOUT_MS, async (signal) => {
    try {
      // The client's own limit would count the time that the machine sleeps.
      await client.connect(transport, { signal, timeout: LONGEST_TIMER_MS });
      return { client, tools: await listTools(client, signal), ended };
    } catch (cause) {
      await client.close();
      const said = lastWords();
      const why = signal.aborted
        ? `it was not ready in ${START_TIMEOUT_MS / 1000} s`
        : messageOf(cause);
      throw new Error(said ? `${why} (${said})` : why, { cause });
    }
  });
}

async function listTools(client: Client, signal: AbortSignal): Promise<Listed[]> {
  const tools: Listed[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const page = await client.request({ method: 'tools/list', params: { cursor } }, pageSchema, {
      signal,
      timeout: LONGEST_TIMER_MS,
    });
    tools.push(...page.tools);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return tools;
}

async function transportFor(
  server: McpServer,
  env: Environment,
  launcher: Launcher,
): Promise<Transport> {
  const expand = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_match, name: string, fallback?: string) => {
      const value = env[name] ?? fallback;
      if (value === undefined) throw new Error(`it needs the variable ${name}, which is not set`);
      return value;
    });
  const expandAll = (record: Environment): Environment =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]));

  if (server.type === 'stdio') {
    const words = [server.command, ...server.args].map(expand);
    return new ProcessTransport(launcher.launch, { words, env: expandAll(server.env) });
  }
  const url = new URL(expand(server.url));
  const options = {
    requestInit: { headers: expandAll(server.headers) },
    fetch: await fetchFor(url, proxiesOf(env)),
  };
  return server.type === 'sse'
    ? // eslint-disable-next-line @typescript-eslint/no-deprecated -- .mcp.json files still name it
      new SSEClientTransport(url, options)
    : new StreamableHTTPClientTransport(url, options);
}
