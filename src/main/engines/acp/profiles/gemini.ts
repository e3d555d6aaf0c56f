import { join } from 'node:path';
import { LONGEST_TIMER_MS } from '../../../lib/awake-time';
import { writeJson } from '../../../store/files';
import { SERVER_NAME } from '../../outside/tool-server';
import type { Launch, Place } from './profile';

/** As its folder's settings, these win over the user's, and yield to an organisation's. */
const SETTINGS = {
  mcp: { allowed: [SERVER_NAME] },
  mcpServers: {
    [SERVER_NAME]: {
      httpUrl: '$KUMIKI_TOOLS_URL',
      headers: { Authorization: '$KUMIKI_TOOLS_TOKEN' },
      timeout: LONGEST_TIMER_MS,
    },
  },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false },
};

/** Its own name for one of Kumiki's tools. A pattern would offer them, and then deny each call. */
function nameOf(tool: string): string {
  const name = `mcp_${SERVER_NAME}_${tool}`;
  return name.length > 63 ? `${name.slice(0, 30)}...${name.slice(-30)}` : name;
}

export async function gemini({ program, env, cwd, promptFile, server }: Place): Promise<Launch> {
  // Every other tool is then denied. Kumiki has cut long output already.
  const tools = { core: server.toolNames.map(nameOf), truncateToolOutputThreshold: 0 };
  await writeJson(join(cwd, '.gemini/settings.json'), { ...SETTINGS, tools });
  return {
    command: program.command,
    args: [...program.args, '--extensions', 'none'],
    env: {
      ...env,
      KUMIKI_TOOLS_URL: server.url,
      KUMIKI_TOOLS_TOKEN: server.headers.Authorization ?? '',
      GEMINI_SYSTEM_MD: promptFile,
      // Of Kumiki's folder. Otherwise it ignores the settings there, and every MCP server.
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      // Either would start it a second time, the latter where it cannot reach the tools.
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_SANDBOX: 'false',
    },
    has: ['prompt', 'server'],
    mode: 'default',
    countsCacheAsInput: true,
    countsThoughtsApart: true,
  };
}
