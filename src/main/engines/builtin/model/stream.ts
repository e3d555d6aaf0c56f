import { type Anthropic, APIConnectionTimeoutError } from '@anthropic-ai/sdk';
import type { Tokens } from '../../../../shared/agent/usage';
import { TimeLimit } from '../../../lib/awake-time';
import type { ModelRequest } from '../types';
import { Assembly } from './assembly';
import { CORRECT_URL, ModelError } from './errors';
import { MAX_REPLY_CHARACTERS, tooLarge } from './size-limit';

const CHARACTERS_A_TOKEN = 4;

/** A gateway may leave out any count. */
export function tokensOf(usage: Partial<Anthropic.Usage>): Tokens {
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
}

/** The API counts the output only at the end, yet bills what it wrote of a reply that broke off. */
function billedFor(reply: Assembly, maxTokens: number): Tokens {
  const tokens = tokensOf(reply.usage);
  if (reply.hasStopped) return tokens;
  const written = Math.min(maxTokens, Math.floor(reply.length / CHARACTERS_A_TOKEN));
  return { ...tokens, output: Math.max(tokens.output, written) };
}

/** How long a stream may send nothing, or nothing but pings, before it counts as stalled. */
interface Stalls {
  silenceMs: number;
  onlyPingsMs: number;
}

/** One attempt. It is billed from the moment that its reply begins, however it ends. */
export async function streamReply(
  sdk: Anthropic,
  { params, signal, onDelta, onStart, onUsage }: ModelRequest,
  { silenceMs, onlyPingsMs }: Stalls,
): Promise<Anthropic.Message> {
  // The SDK drops pings before they become events.
  const stall = new TimeLimit(onlyPingsMs).start();
  let contentType = '';
  let begun: Assembly | undefined;
  try {
    const { data: events, response } = await sdk
      .withOptions({ timeout: silenceMs, streamIdleTimeout: silenceMs })
      .messages.create(
        { ...params, stream: true },
        { signal: AbortSignal.any([signal, stall.signal]) },
      )
      .withResponse();
    contentType = response.headers.get('content-type') ?? '';
    let message: Anthropic.Message | undefined;
    for await (const event of events) {
      stall.refresh();
      if (event.type === 'message_start') {
        if (begun) throw new Error('The reply began twice.');
        begun = new Assembly(event.message);
        onStart?.();
        onDelta?.({ kind: 'reset' });
      }
      if (!begun) continue;
      begun.add(event);
      if (begun.length > MAX_REPLY_CHARACTERS) {
        throw tooLarge(sdk.baseURL, `${MAX_REPLY_CHARACTERS.toLocaleString('en-US')} characters`);
      }
      if (event.type === 'message_stop') message = begun.finish();
      if (event.type !== 'content_block_delta') continue;
      const { delta } = event;
      if (delta.type === 'text_delta') onDelta?.({ kind: 'text', text: delta.text });
      if (delta.type === 'thinking_delta') onDelta?.({ kind: 'thinking', text: delta.thinking });
    }
    // On an abort, the SDK's events just end.
    signal.throwIfAborted();
    if (!message) throw new Error('The reply broke off.');
    return message;
  } catch (error) {
    if (begun) onDelta?.({ kind: 'reset' });
    else if (/html|json/.test(contentType)) {
      throw new ModelError('rejected', {
        problem: `${sdk.baseURL} did not answer with a stream of the Messages API`,
        fix: CORRECT_URL,
      });
    }
    throw stall.signal.aborted ? new APIConnectionTimeoutError() : error;
  } finally {
    stall.stop();
    if (begun) onUsage?.(billedFor(begun, params.max_tokens));
  }
}
