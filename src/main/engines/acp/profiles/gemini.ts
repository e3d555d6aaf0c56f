import { join } from 'node:path';
import { writeJson } from '../../../store/files';
import { SERVER_NAME } from '../../outside/tool-server';
import { CALL_TIMEOUT_MS, type Launch, type Place } from './profile';

/** As its folder's settings, these win over the user's, and yield to an organisation's. */
const SETTINGS = {
  // Every other tool is then denied. Kumiki has cut long output already.
  tools: { core: [`mcp_${SERVER_NAME}_*`], truncateToolOutputThreshold: 0 },
  mcp: { allowed: [SERVER_NAME] },
  mcpServers: {
    [SERVER_NAME]: {
      httpUrl: '$KUMIKI_TOOLS_URL',
      headers: { Authorization: '$KUMIKI_TOOLS_TOKEN' },
      timeout: CALL_TIMEOUT_MS,
    },
  },
  skills: { enabled: false },
  experimental: { enableAgents: false },
  context: { includeDirectoryTree: false },
};

export async function gemini({ program, env, cwd, promptFile, server }: Place): Promise<Launch> {
  await writeJson(join(cwd, '.gemini/settings.json'), SETTINGS);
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
  };
}
