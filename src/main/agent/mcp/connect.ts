import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../shared/errors';
import type { McpServer } from '../project/mcp-servers';
import { fetchFor, proxiesOf } from '../proxy';
import type { Environment } from '../shell/environment';
import type { Ledger } from '../shell/ledger';

const START_TIMEOUT_MS = 30_000;

export interface McpHost {
  repo: string;
  env: Environment;
  ledger: Ledger;
}

export interface Connection {
  client: Client;
  tools: McpTool[];
  /** Settles once it is closed, for whatever reason, with the last of what the server wrote to stderr. */
  ended: Promise<string>;
}

export async function connect(server: McpServer, host: McpHost): Promise<Connection> {
  const client = new Client({ name: 'kumiki', version: '1' });
  const transport = await transportFor(server, host);
  let complaint = '';
  if (transport instanceof StdioClientTransport) {
    transport.stderr?.on('data', (chunk: Buffer) => {
      complaint = (complaint + chunk.toString()).slice(-300);
    });
  }
  const lastWords = (): string => complaint.replace(/\s+/g, ' ').trim();
  const ended = new Promise<string>((resolve) => {
    client.onclose = () => resolve(lastWords());
  });
  // It must not fire later: the client would then cancel requests that are long over.
  const deadline = new AbortController();
  const late = new Error(`it was not ready in ${START_TIMEOUT_MS / 1000} s`);
  const timer = setTimeout(() => deadline.abort(late), START_TIMEOUT_MS);
  try {
    const { signal } = deadline;
    await client.connect(transport, { signal });
    if (transport instanceof StdioClientTransport && transport.pid !== null) {
      await host.ledger.record(transport.pid, { group: false });
    }
    return { client, tools: await listTools(client, signal), ended };
  } catch (cause) {
    await client.close();
    const said = lastWords();
    throw new Error(said ? `${messageOf(cause)} (${said})` : messageOf(cause), { cause });
  } finally {
    clearTimeout(timer);
  }
}

async function listTools(client: Client, signal: AbortSignal): Promise<McpTool[]> {
  const tools: McpTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor }, { signal });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

async function transportFor(server: McpServer, { repo, env }: McpHost): Promise<Transport> {
  const expand = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_match, name: string, fallback?: string) => {
      const value = env[name] ?? fallback;
      if (value === undefined) throw new Error(`it needs the variable ${name}, which is not set`);
      return value;
    });
  const expandAll = (record: Environment): Environment =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]));

  if (server.type === 'stdio') {
    return new StdioClientTransport({
      command: expand(server.command),
      args: server.args.map(expand),
      env: { ...env, ...expandAll(server.env) },
      // In a worktree it would run, outside the sandbox, code that an agent can change.
      cwd: repo,
      stderr: 'pipe',
    });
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
