/**
 * How Claude Code is started, so that it changes nothing by itself.
 *
 * Its own file tools cannot be held by a callback: `Edit` says whether a file holds a text before any
 * hook is asked, and a file that it has read is shown again whenever it changes, through a link too,
 * unjudged and unmasked. So files and commands go to Kumiki's tools, under its names as well.
 */
import { z } from 'zod';
import type { OutsideEngine } from '../../../shared/agent/engines';
import { KumikiError } from '../../../shared/errors';
import { withTimeLimit } from '../../lib/awake-time';
import { CLAUDE_NAMES } from '../../project/claude/tool-names';
import type { EngineTeam } from '../engine';
import type { OutsideMember } from '../outside/outside-engine';
import { programEnvironment, startProgram } from '../outside/program';
import { SERVER_NAME } from '../outside/tool-server';
import { bounded } from '../tools/call';
import { Channel } from './channel';
import { CALLBACK_EVENTS, type MessageOf } from './messages';

/** Of the name under which the model sees each of Kumiki's tools. */
export const SERVED = `mcp__${SERVER_NAME}__`;

/** About as long as a timer can wait: a call may wait for the user, and a paused team for weeks. */
const NO_LIMIT_SECONDS = 2_000_000;
const START_SECONDS = 120;

const VARIABLES = {
  // Kumiki gives it the instructions that the rules let it read, and the team's own about git.
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // A call that went on in the background would start a turn that nobody asked for.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '0',
  CLAUDE_CODE_STARTUP_FAILURE_RESULTS: '1',
};

/** They outrank the user's own. */
const SETTINGS = { disableAllHooks: true, sandbox: { enabled: false }, env: VARIABLES };

const FLAGS = [
  ...['--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json'],
  ...['--include-partial-messages', '--thinking-display=summarized', '--await-initialize'],
  ...['--permission-mode=default', '--permission-prompt-tool=stdio', '--tools=WebSearch'],
  // The user's settings may sign it in. Hooks, skills and MCP servers are Kumiki's to run, once.
  ...['--setting-sources=user', '--strict-mcp-config', '--disable-slash-commands'],
  `--settings=${JSON.stringify(SETTINGS)}`,
];

const readySchema = z.object({
  hooks_applied: z.literal(true),
  hook_on_failure_supported: z.literal(true),
  mcp_servers_applied: z.literal(true),
  account: z.object({
    tokenSource: z.string().optional(),
    apiKeySource: z.string().optional(),
    subscriptionType: z.string().nullish(),
  }),
});

export interface Launched {
  channel: Channel;
  /** By its own word. Kumiki never sees a login. */
  hasLogin: boolean;
  isOnPlan: boolean;
}

/** Undefined if Claude Code no longer has the conversation that it was to resume. */
export async function launch(
  { title, command, args, env }: OutsideEngine,
  team: Pick<EngineTeam, 'env' | 'sandbox'>,
  member: OutsideMember,
  conversation: { id: string; isNew: boolean },
  signal: AbortSignal,
): Promise<Launched | undefined> {
  const { model, effort } = member.seat.settings();
  const chosen = { [conversation.isNew ? 'session-id' : 'resume']: conversation.id, model, effort };
  const flags = Object.entries(chosen).flatMap(([name, value]) =>
    value ? `--${name}=${value}` : [],
  );
  const channel = new Channel(
    await startProgram({
      title,
      command,
      args: [...args, ...FLAGS, ...flags],
      cwd: member.folder,
      env: { ...programEnvironment(team.env), ...env, ...VARIABLES },
      ledger: team.sandbox.ledger,
    }),
  );
  let refusal: MessageOf<'result'> | undefined;
  channel.listener = {
    ...channel.listener,
    hear(message) {
      if (message.type === 'result') refusal = message;
    },
  };
  try {
    const { data: ready } = readySchema.safeParse(await initialize(channel, member, signal));
    if (!ready) throw new KumikiError('refused', TOO_OLD);
    const { tokenSource, apiKeySource, subscriptionType } = ready.account;
    const hasLogin = tokenSource !== 'none' || apiKeySource !== undefined;
    return { channel, hasLogin, isOnPlan: Boolean(subscriptionType) };
  } catch (error) {
    await channel.close();
    if (refusal?.startup_failure_reason === 'resume_target_not_found') return undefined;
    if (!refusal) throw error;
    throw new KumikiError('refused', `${title} did not start: ${refusal.errors.join(' ')}`);
  }
}

const TOO_OLD = {
  problem: 'This Claude Code cannot put every call before Kumiki',
  fix: 'update it with `claude update`',
};

/** The token goes this way, and so is in no command line, variable or file. */
function initialize(
  channel: Channel,
  member: OutsideMember,
  signal: AbortSignal,
): Promise<unknown> {
  const { url, headers, toolNames } = member.server;
  const callback = { hookCallbackIds: ['kumiki'], timeout: NO_LIMIT_SECONDS, onFailure: 'block' };
  const aliases = toolNames.flatMap((tool) =>
    [tool, ...(CLAUDE_NAMES.get(tool) ?? [])].map((name) => [name, SERVED + tool] as const),
  );
  const request = channel.request({
    subtype: 'initialize',
    // Without one, it pays a model to make one up.
    title: 'Kumiki',
    appendSystemPrompt: member.prompt,
    hooks: Object.fromEntries(CALLBACK_EVENTS.map((event) => [event, [callback]])),
    toolAliases: Object.fromEntries(aliases),
    mcpServers: {
      [SERVER_NAME]: {
        type: 'http',
        url,
        headers,
        alwaysLoad: true,
        timeout: NO_LIMIT_SECONDS * 1000,
      },
    },
  });
  return withTimeLimit(START_SECONDS * 1000, (limit) =>
    bounded(request, AbortSignal.any([signal, limit])).catch((error: unknown) => {
      if (!limit.aborted) throw error;
      throw new KumikiError(
        'refused',
        `Claude Code was not ready within ${START_SECONDS} seconds.`,
      );
    }),
  );
}
