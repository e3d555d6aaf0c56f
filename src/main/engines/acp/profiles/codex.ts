import { addAbortListener } from 'node:events';
import { z } from 'zod';
import { KumikiError } from '../../../../shared/errors';
import { LONGEST_TIMER_MS } from '../../../lib/awake-time';
import { jsonIn } from '../../../lib/json';
import type { Unavailability } from '../../engine';
import { startProgram } from '../../outside/program';
import { SERVER_NAME } from '../../outside/tool-server';
import { onGarbage } from '../garbage';
import { type Launch, type Place, withSettings } from './profile';

/** Each would act where Kumiki cannot judge it, or go on after the turn. */
const FEATURES_OFF = [
  'shell_tool',
  'shell_snapshot',
  'view_image',
  'multi_agent',
  'multi_agent_v2',
  'goals',
  'memories',
  'apps',
  'plugins',
  'tool_suggest',
  'skill_mcp_dependency_install',
  'image_generation',
  'browser_use',
  'computer_use',
  'sleep_tool',
];

const noticeSchema = z.object({
  codex: z.object({
    threadStatus: z.object({ type: z.string() }).optional(),
    error: z.object({ message: z.string(), willRetry: z.boolean() }).optional(),
  }),
});

export async function codex(place: Place): Promise<Launch> {
  const { program, env, server } = place;
  const others = (await ownServers(place)).map((name) => [name, { enabled: false }] as const);
  const config = {
    mcp_servers: {
      ...Object.fromEntries(others),
      [SERVER_NAME]: {
        url: server.url,
        http_headers: server.headers,
        required: true,
        tool_timeout_sec: LONGEST_TIMER_MS / 1000,
        default_tools_approval_mode: 'approve',
        // Called from a script, a tool would be left running after half a minute.
        omit_tools_from: ['code_mode', 'deferred'],
      },
    },
    features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
    agents: { enabled: false },
    tools: { experimental_request_user_input: { enabled: false } },
    web_search: 'disabled',
    skills: { include_instructions: false },
    // They describe its own sandbox, and would tell the model that it cannot write.
    include_permissions_instructions: false,
    // Kumiki has cut long output already.
    tool_output_token_limit: 50_000,
  };
  return {
    ...program,
    env: {
      ...env,
      CODEX_CONFIG: withSettings(env.CODEX_CONFIG, config),
      // No setting removes `apply_patch`, but with no machine to act on, it does nothing.
      CODEX_EXEC_SERVER_URL: 'none',
    },
    has: ['server'],
    mode: 'read-only',
    troubleIn({ _meta: meta }) {
      const { threadStatus, error } = noticeSchema.safeParse(meta).data?.codex ?? {};
      // It ends such a turn as if all were well, with the error for its last word.
      if (threadStatus?.type === 'systemError') return 'failed';
      return error?.willRetry ? { retrying: error.message } : undefined;
    },
    unavailable: (reason) => limitIn(reason, new Date()),
  };
}

/** The MCP servers of the user's Codex, which can be turned off only by name. */
async function ownServers({ program, env, cwd, ledger, signal }: Place): Promise<string[]> {
  const args = [...program.args, 'cli', 'mcp', 'list', '--json'];
  const listing = await startProgram({ ...program, args, cwd, env, ledger });
  let json = '';
  let garbage: Error | undefined;
  const end = (): void => void listing.end();
  listing.stdout.on('data', (chunk: Buffer) => (json += chunk.toString()));
  onGarbage(listing, program.title, (error) => {
    garbage = error;
    end();
  });
  const listener = addAbortListener(signal, end);
  const how = await listing.ended.finally(() => listener[Symbol.dispose]());
  const { data: servers } = z.array(z.object({ name: z.string() })).safeParse(jsonIn(json));
  if (servers) return servers.map(({ name }) => name);
  const problem = `${program.title} did not list its MCP servers, so Kumiki cannot turn them off.`;
  throw garbage ?? new KumikiError('refused', `${problem} ${how}`);
}

const RESET = /try again at (?:(\w+ \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i;
const MINUTE_MS = 60_000;

/** Codex tells of a limit only in words, with the local time of reset cut to the minute. */
export function limitIn(reason: string, now: Date): Unavailability | undefined {
  if (!/usageLimitExceeded|status:? 429\b/.test(reason)) return undefined;
  const [, day, year, time] = RESET.exec(reason) ?? [];
  const at = Date.parse(`${day ? `${day} ${year}` : now.toDateString()} ${time}`);
  return { why: 'plan-limit', resetsAt: time && at ? at + MINUTE_MS : undefined };
}
