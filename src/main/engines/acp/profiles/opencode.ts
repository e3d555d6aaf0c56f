import { randomBytes } from 'node:crypto';
import { Agent, fetch } from 'undici';
import { z } from 'zod';
import { LONGEST_TIMER_MS } from '../../../lib/awake-time';
import { freePort } from '../../../lib/network/free-port';
import { SERVER_NAME } from '../../outside/tool-server';
import { type Launch, type Place, unavailableByStatus, withSettings } from './profile';

const AGENT = 'kumiki';
const UNLIMITED = 10_000_000;

const sessionSchema = z.object({
  cost: z.number().default(0),
  tokens: z
    .object({
      input: z.number(),
      output: z.number(),
      reasoning: z.number(),
      cache: z.object({ read: z.number(), write: z.number() }),
    })
    .transform(({ input, output, reasoning, cache }) => ({
      input,
      output: output + reasoning,
      cacheRead: cache.read,
      cacheWrite: cache.write,
    }))
    .optional(),
  model: z
    .object({ id: z.string(), providerID: z.string(), variant: z.string().optional() })
    .optional(),
});

const errorSchema = z.object({
  name: z.string(),
  data: z.object({ statusCode: z.number().optional() }),
});
const messagesSchema = z.array(z.object({ info: z.object({ error: errorSchema.optional() }) }));

/** No proxy must see the password. */
const direct = new Agent();

export async function opencode({ program, env, promptFile }: Place): Promise<Launch> {
  const permission = { '*': 'deny', [`${SERVER_NAME}_*`]: 'allow' };
  const config = {
    default_agent: AGENT,
    agent: {
      // From a file, since it would fill in any `{file:…}` that a repository's instructions hold.
      [AGENT]: { mode: 'primary', prompt: `{file:${promptFile}}`, permission },
      title: { disable: true },
    },
    experimental: { mcp_timeout: LONGEST_TIMER_MS },
    // Kumiki has cut long output already.
    tool_output: { max_lines: UNLIMITED, max_bytes: UNLIMITED },
    share: 'disabled',
    snapshot: false,
  };

  // It always serves on loopback, where without a password anyone could have it run a command.
  const [port, password] = [await freePort([]), randomBytes(32).toString('hex')];
  async function ask(path: string, body?: object): Promise<unknown> {
    const response = await fetch(`http://127.0.0.1:${port}/session/${path}`, {
      dispatcher: direct,
      headers: {
        authorization: `Basic ${btoa(`${AGENT}:${password}`)}`,
        'content-type': 'application/json',
      },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${program.title} answered ${await response.text()}`);
    return response.json();
  }
  const session = async (id: string): Promise<z.infer<typeof sessionSchema>> =>
    sessionSchema.parse(await ask(id));

  return {
    command: program.command,
    args: [...program.args, '--hostname', '127.0.0.1', '--port', String(port)],
    env: {
      ...env,
      OPENCODE_CONFIG_CONTENT: withSettings(env.OPENCODE_CONFIG_CONTENT, config),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      // Kumiki gives it Claude Code's instructions and skills, as it does every member.
      OPENCODE_DISABLE_CLAUDE_CODE: '1',
      OPENCODE_SERVER_USERNAME: AGENT,
      OPENCODE_SERVER_PASSWORD: password,
    },
    has: ['prompt'],
    mode: AGENT,
    // Over ACP it gives its cost only after a turn, which may be a whole task: too late for a budget.
    totals: session,
    // A second prompt would do, but nothing says when that is stored.
    async steer(id, text) {
      const { model } = await session(id);
      await ask(`${id}/message`, {
        noReply: true,
        agent: AGENT,
        model: model && { providerID: model.providerID, modelID: model.id },
        variant: model?.variant,
        parts: [{ type: 'text', text }],
      });
    },
    async unavailable(_reason, id) {
      const error = messagesSchema.parse(await ask(`${id}/message?limit=1`)).at(-1)?.info.error;
      return unavailableByStatus(
        error?.name === 'ProviderAuthError' ? 401 : error?.data.statusCode,
      );
    },
  };
}
