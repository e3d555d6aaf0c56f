import { type Anthropic, APIConnectionTimeoutError } from '@anthropic-ai/sdk';
import type { Tokens } from '../../../shared/usage';
import type { ModelRequest } from '../types';
import { ModelError } from './errors';

/** A gateway may leave out any count. */
export function tokensOf(usage: Partial<Anthropic.Usage>): Tokens {
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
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
  const stream = sdk
    .withOptions({ timeout: silenceMs, streamIdleTimeout: silenceMs })
    .messages.stream(params, { signal });
  // The SDK drops pings before they become events.
  let stall: Error | undefined;
  const watchdog = setTimeout(() => {
    stall = new APIConnectionTimeoutError();
    stream.abort();
  }, onlyPingsMs);
  let begun: Anthropic.Message | undefined;
  stream.on('streamEvent', (event, snapshot) => {
    watchdog.refresh();
    begun = snapshot;
    if (event.type !== 'message_start') return;
    onStart?.();
    onDelta?.({ kind: 'reset' });
  });
  stream.on('text', (text) => onDelta?.({ kind: 'text', text }));
  stream.on('thinking', (text) => onDelta?.({ kind: 'thinking', text }));
  try {
    return await stream.finalMessage();
  } catch (error) {
    if (begun) onDelta?.({ kind: 'reset' });
    else if (/html|json/.test(stream.response?.headers.get('content-type') ?? '')) {
      throw new ModelError(
        'rejected',
        `${sdk.baseURL} did not answer with a stream of the Messages API: correct ANTHROPIC_BASE_URL, or the base URL in Settings.`,
      );
    }
    throw stall ?? error;
  } finally {
    clearTimeout(watchdog);
    if (begun) onUsage?.(tokensOf(begun.usage));
  }
}
