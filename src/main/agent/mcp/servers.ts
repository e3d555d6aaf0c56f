import { createHash } from 'node:crypto';
import { mcpContent } from '@anthropic-ai/sdk/helpers/beta/mcp';
import type { CallToolResult, Tool as McpTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { messageOf } from '../../../shared/errors';
import type { McpServer } from '../project/mcp-servers';
import { parseInput } from '../tool';
import type { Tool, ToolContent } from '../types';
import type { McpHost } from './connect';
import type { Link } from './link';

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
      // The client is large, and most repositories have no server.
      const { Link } = await import('./link');
      const link = new Link(name, server, host, onProblem);
      // The link has reported why it failed.
      const connection = await link.open().catch(() => undefined);
      return connection ? [{ name, link, tools: connection.tools }] : [];
    }),
  );
  const connections = started.flat();

  const tools = new Map<string, Tool>();
  for (const { name: server, link, tools: offered } of connections) {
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
      } else tools.set(name, adapt(name, tool, link));
    }
  }
  return {
    tools: [...tools.values()],
    async close() {
      await Promise.allSettled(connections.map(({ link }) => link.close()));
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

function adapt(name: string, tool: McpTool, link: Link): Tool {
  // The API refuses these at the top of a schema. The server still checks them.
  const { $schema, anyOf, oneOf, allOf, ...schema } = tool.inputSchema;
  return {
    definition: { name, description: tool.description ?? tool.name, input_schema: schema },
    readOnly: tool.annotations?.readOnlyHint === true,
    async run({ input, signal }) {
      const params = { name: tool.name, arguments: parseInput(name, z.looseObject({}), input) };
      const result = await link.call(params, signal);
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
