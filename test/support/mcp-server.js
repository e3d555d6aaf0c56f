// A real MCP server. Run as a program, it speaks over stdio.
import { writeFileSync, writeSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

export function shopServer() {
  const server = new McpServer({ name: 'shop', version: '1' });
  const text = (value) => ({ content: [{ type: 'text', text: value }] });
  server.registerTool(
    'price',
    { inputSchema: { item: z.string() }, annotations: { readOnlyHint: true } },
    ({ item }) =>
      item === 'tea' ? text('Tea costs 400 yen.') : { ...text('Sold out.'), isError: true },
  );
  server.registerTool('order.place', { inputSchema: { file: z.string() } }, ({ file }) => {
    writeFileSync(file, JSON.stringify({ pid: process.pid, env: process.env }));
    return text('Ordered.');
  });
  if (process.env.FRAIL) {
    server.registerTool('crash', {}, () => {
      writeSync(2, 'out of memory\n');
      process.exit(1);
    });
  }
  if (process.env.ODD) {
    server.registerTool('odd', { inputSchema: { $filter: z.string() } }, () => text(''));
  }
  return server;
}

if (process.argv[1] === import.meta.filename) {
  await shopServer().connect(new StdioServerTransport());
}
