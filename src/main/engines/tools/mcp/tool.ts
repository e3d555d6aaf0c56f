import { mcpContent } from '@anthropic-ai/sdk/helpers/beta/mcp';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { messageOf } from '../../../../shared/errors';
import { parseToolInput, type ToolContent } from '../tool';
import type { CallContext } from '../../engine';
import type { ServerLink } from './link';

/** `tool` is the server's own name for it. */
export async function callTool(
  link: ServerLink,
  tool: string,
  { name, input, signal }: CallContext,
): Promise<ToolContent> {
  const params = { name: tool, arguments: parseToolInput(name, z.looseObject({}), input) };
  const result = await link.call(params, signal);
  if (!result.isError) return contentOf(result);
  const texts = result.content.flatMap((block) => (block.type === 'text' ? block.text : []));
  throw new Error(texts.join('\n') || `${name} failed without saying why.`);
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
