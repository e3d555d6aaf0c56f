import { createHash } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { mcpContent } from '@anthropic-ai/sdk/helpers/beta/mcp';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { messageOf } from '../../../shared/errors';
import type { McpServer } from '../project/sources';
import { parseInput } from '../tool';
import type { Tool, ToolContent } from '../types';
import type { Connection, McpHost } from './connect';

const CALL_TIMEOUT_MS = 30 * 60_000;
/** The API's limit for a tool's name. */
const MAX_NAME = 64;

export interface McpServers {
  tools: Tool[];
  close: () => Promise<void>;
}

/** Connects to all of them at once. One that fails is reported, and the rest work. */
export async function startServers(
  servers: Record<string, McpServer>,
  host: McpHost,
  onProblem: (text: string) => void,
): Promise<McpServers> {
  const started = await Promise.all(
    Object.entries(servers).map(async ([name, server]) => {
      try {
        // The client is large, and most repositories have no server.
        const { connect } = await import('./connect');
        return [{ name, ...(await connect(server, host)) }];
      } catch (error) {
        onProblem(`The MCP server "${name}" did not start: ${messageOf(error)}`);
        return [];
      }
    }),
  );
  const connections = started.flat();

  const tools = new Map<string, Tool>();
  for (const { name: server, client, tools: offered } of connections) {
    for (const tool of offered) {
      const name = nameFor(server, tool.name);
      // The API would refuse every request that lists such a tool.
      const badKey = Object.keys(tool.inputSchema.properties ?? {}).find(
        (key) => !/^[\w.-]{1,64}$/.test(key),
      );
      if (badKey !== undefined) {
        onProblem(`The MCP tool ${name} was left out: the API refuses its parameter "${badKey}".`);
      } else if (tools.has(name)) {
        onProblem(`Two MCP tools would be named ${name}, so one was left out.`);
      } else tools.set(name, adapt(name, tool, client));
    }
  }
  return {
    tools: [...tools.values()],
    async close() {
      await Promise.allSettled(connections.map(({ client }) => client.close()));
    },
  };
}

function nameFor(server: string, tool: string): string {
  const full = `mcp__${server}__${tool}`;
  const name = full.replace(/[^\w-]/g, '_');
  // Names in another script would otherwise all become the same underscores.
  if (name.length <= MAX_NAME && /^[ -~]*$/.test(full)) return name;
  const hash = createHash('sha256').update(full).digest('hex').slice(0, 8);
  return `${name.slice(0, MAX_NAME - hash.length - 1)}_${hash}`;
}

function adapt(name: string, tool: McpTool, client: Connection['client']): Tool {
  // The API refuses these at the top of a schema. The server still checks them.
  const { $schema, anyOf, oneOf, allOf, ...schema } = tool.inputSchema;
  return {
    definition: { name, description: tool.description ?? tool.name, input_schema: schema },
    readOnly: tool.annotations?.readOnlyHint === true,
    async run({ input, signal }) {
      const params = { name: tool.name, arguments: parseInput(name, z.looseObject({}), input) };
      // The client never stops listening to a signal, and the turn's would keep every result alive.
      const own = new AbortController();
      const listener = addAbortListener(signal, () => own.abort(signal.reason));
      const result = (await client
        .callTool(params, undefined, { signal: own.signal, timeout: CALL_TIMEOUT_MS })
        .finally(() => listener[Symbol.dispose]())) as CallToolResult;
      if (!result.isError) return contentOf(result);
      const texts = result.content.flatMap((block) => (block.type === 'text' ? block.text : []));
      throw new Error(texts.join('\n') || `${name} failed without saying why.`);
    },
  };
}

function contentOf({ content, structuredContent }: CallToolResult): ToolContent {
  const blocks = content
    .filter((block) => block.type !== 'text' || block.text.trim() !== '')
    .map((block) => {
      if (block.type === 'resource_link') {
        return { type: 'text', text: `${block.name}: ${block.uri}` };
      }
      try {
        return mcpContent(block);
      } catch (error) {
        return { type: 'text', text: `[Left out: ${messageOf(error)}]` };
      }
    });
  if (blocks.length > 0) return blocks as ToolContent;
  return structuredContent ? JSON.stringify(structuredContent) : '(no output)';
}
