import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool as ListedTool,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../../../package.json';
import type { Tool, ToolContent } from '../tools/tool';
import type { OnCall } from './calls';

/** Programs put it before each tool's name. */
export const SERVER_NAME = 'kumiki';
/** Some programs give up on a call that shows no progress. */
const PROGRESS_MS = 20_000;

export interface ToolServer {
  url: string;
  /** They hold the token. Send them down the program's input: no command can read that. */
  headers: Record<string, string>;
  toolNames: string[];
  close: () => Promise<void>;
}

/**
 * Serves one member's tools over MCP on loopback. Whoever has the token is that member, and nothing
 * in a request can name another.
 */
export async function serveTools(tools: Tool[], onCall: OnCall): Promise<ToolServer> {
  const authorization = `Bearer ${randomBytes(32).toString('base64url')}`;
  const listed = tools.map(listingOf);
  const http = createServer((request, response) => {
    const status = refusalOf(request, host, authorization);
    if (status) response.writeHead(status).end();
    else answer(listed, onCall, request, response).catch(() => response.destroy());
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(http.address() as AddressInfo).port}`;
  return {
    url: `http://${host}/mcp`,
    headers: { Authorization: authorization },
    toolNames: listed.map(({ name }) => name),
    close: () =>
      new Promise((resolve) => {
        http.close(() => resolve());
        http.closeAllConnections();
      }),
  };
}

function refusalOf(
  { headers, method }: IncomingMessage,
  host: string,
  authorization: string,
): number | undefined {
  // A web page sends an origin, or, if it has rebound its name to loopback, that name.
  if (headers.origin !== undefined || headers.host !== host) return 403;
  const [given, wanted] = [Buffer.from(headers.authorization ?? ''), Buffer.from(authorization)];
  // Not 401, which sends a program off to look for a place to sign in.
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) return 403;
  return method === 'POST' ? undefined : 405;
}

/** Each request has a server of its own, so a program that restarts has no session to lose. */
async function answer(
  tools: ListedTool[],
  onCall: OnCall,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- McpServer takes no JSON Schema.
  const server = new Server({ name: SERVER_NAME, version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, context) => {
    const { name, arguments: input = {} } = params;
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const timer = setInterval(() => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress };
      context.sendNotification({ method: 'notifications/progress', params }).catch(() => undefined);
    }, PROGRESS_MS);
    try {
      const { content, isError } = await onCall(name, input);
      return { content: blocksOf(content), isError };
    } finally {
      clearInterval(timer);
    }
  });
  response.once('close', () => void server.close());
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

const listingOf = ({ definition, readOnly }: Tool): ListedTool => ({
  name: definition.name,
  description: definition.description,
  inputSchema: definition.input_schema as ListedTool['inputSchema'],
  annotations: { readOnlyHint: readOnly },
  // Results are cut to size already. Claude Code would move a long one where no tool can read it.
  _meta: { 'anthropic/maxResultSizeChars': 200_000 },
});

function blocksOf(content: ToolContent): CallToolResult['content'] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return content.map((block) => {
    if (block.type === 'text') return { type: 'text', text: block.text };
    if ((block.type !== 'image' && block.type !== 'document') || block.source.type !== 'base64') {
      return { type: 'text', text: `[${block.type}]` };
    }
    const { data, media_type: mimeType } = block.source;
    return block.type === 'image'
      ? { type: 'image', data, mimeType }
      : { type: 'resource', resource: { uri: `${SERVER_NAME}:document`, blob: data, mimeType } };
  });
}
