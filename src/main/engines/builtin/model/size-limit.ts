import { formatSize } from '../../../../shared/format';
import { ModelError } from './errors';

/** The longest real reply, of 128,000 tokens, has about half a million. */
export const MAX_REPLY_CHARACTERS = 4_000_000;
/** That reply takes under 20 MB, even with an event for each token. */
const MAX_BODY_BYTES = 64_000_000;
/** The SDK holds a line until it ends, and copies it again for each piece that comes. */
const MAX_LINE_BYTES = 8_000_000;
const MAX_ERROR_BYTES = 100_000;
const NEWLINE = 0x0a;

export const tooLarge = (url: string, limit: string): ModelError =>
  new ModelError('oversize', {
    problem: `${url} sent a reply of more than ${limit}, which no model writes, so it was cut off`,
    fix: 'check the gateway, or choose another model',
  });

function refuseExcess(url: string): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  let line = 0;
  return new TransformStream({
    transform(chunk, stream) {
      total += chunk.length;
      const end = chunk.lastIndexOf(NEWLINE);
      line = end < 0 ? line + chunk.length : chunk.length - end;
      if (total > MAX_BODY_BYTES) throw tooLarge(url, formatSize(MAX_BODY_BYTES));
      if (line > MAX_LINE_BYTES) throw tooLarge(url, `${formatSize(MAX_LINE_BYTES)} in one line`);
      stream.enqueue(chunk);
    },
  });
}

function dropExcess(): TransformStream<Uint8Array, Uint8Array> {
  let total = 0;
  return new TransformStream({
    transform(chunk, stream) {
      stream.enqueue(chunk);
      total += chunk.length;
      if (total > MAX_ERROR_BYTES) stream.terminate();
    },
  });
}

/** Reading its body fails past the limits. An error's body just ends, as its status says enough. */
export function withSizeLimit(response: Response, url: string): Response {
  if (!response.body) return response;
  const body = response.body.pipeThrough(response.ok ? refuseExcess(url) : dropExcess());
  // A `Response` can be made only with a standard status.
  return new Response(body, { status: Math.min(response.status, 599), headers: response.headers });
}
