import type Anthropic from '@anthropic-ai/sdk';
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputUsage } from './cache';
import { errorBody, type StreamFault } from './faults';
import { extend, type Prefix, signatureOf } from './prompt';
import type { ReplyPart } from './script';

type ReplyBlock =
  | { type: 'text'; text: string }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string }
  | { type: 'tool_use'; id: string; name: string; input: object };

export interface Composed {
  content: ReplyBlock[];
  stopReason: Anthropic.StopReason;
  tokens: number;
}

interface StreamEvent {
  type: string;
  [field: string]: unknown;
}

const PING_MS = 100;
const PIECE = /[^]{1,24}/gu;
/** Unpaced, small pieces would only cost time. Still, most texts come in more than one. */
const LARGE_PIECE = /^[^]{1,12}|[^]{1,4000}/gu;

const newId = (kind: string): string => `${kind}_${randomBytes(12).toString('hex')}`;

function blockOf(part: Exclude<ReplyPart, { type: 'stop' }>, before: Prefix): ReplyBlock {
  switch (part.type) {
    case 'text':
      return part;
    case 'thinking':
      return { ...part, signature: signatureOf(before, part.thinking) };
    case 'redacted_thinking':
      return { ...part, data: signatureOf(before, '') };
    case 'tool_use':
      return { ...part, id: newId('toolu') };
  }
}

export function compose(parts: ReplyPart[], prompt: Prefix): Composed {
  const content: ReplyBlock[] = [];
  let prefix = prompt;
  for (const part of parts) {
    if (part.type === 'stop') continue;
    const block = blockOf(part, prefix);
    content.push(block);
    prefix = extend(prefix, 'assistant', block);
  }
  const usual = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  const stopReason = parts.find((part) => part.type === 'stop')?.reason ?? usual;
  return { content, stopReason, tokens: Math.max(1, prefix.tokens - prompt.tokens) };
}

export function messageBody(model: string, usage: InputUsage, reply?: Composed): object {
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: reply?.content ?? [],
    stop_reason: reply?.stopReason ?? null,
    stop_sequence: null,
    stop_details: null,
    usage: { ...usage, output_tokens: reply?.tokens ?? 1 },
  };
}

/** A block as it starts, and the deltas that fill it. */
function unfold(block: ReplyBlock, piece: RegExp, cutOff: boolean): [object, object[]] {
  const deltas = (type: string, field: string, text: string): object[] =>
    (text.match(piece) ?? []).map((value) => ({ type, [field]: value }));
  switch (block.type) {
    case 'text':
      return [{ ...block, text: '', citations: null }, deltas('text_delta', 'text', block.text)];
    case 'thinking': {
      const signature = cutOff ? [] : [{ type: 'signature_delta', signature: block.signature }];
      return [
        { ...block, thinking: '', signature: '' },
        [...deltas('thinking_delta', 'thinking', block.thinking), ...signature],
      ];
    }
    case 'redacted_thinking':
      return [block, []];
    case 'tool_use': {
      const json = JSON.stringify(block.input);
      return [
        { ...block, input: {}, caller: { type: 'direct' } },
        deltas('input_json_delta', 'partial_json', cutOff ? json.slice(0, -2) : json),
      ];
    }
  }
}

function eventsOf({ content, stopReason, tokens }: Composed, piece: RegExp): StreamEvent[] {
  const ranOut = stopReason === 'max_tokens' || stopReason === 'model_context_window_exceeded';
  const blocks = content.flatMap((block, index) => {
    const [start, deltas] = unfold(block, piece, ranOut && index === content.length - 1);
    return [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const delta = { stop_reason: stopReason, stop_sequence: null, stop_details: null };
  return [
    ...blocks,
    { type: 'message_delta', delta, usage: { output_tokens: tokens } },
    { type: 'message_stop' },
  ];
}

/** A response of server-sent events. It pings while the script makes up its mind. */
export class ReplyStream {
  readonly #pings: NodeJS.Timeout;

  constructor(
    private readonly response: ServerResponse,
    message: object,
  ) {
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
    this.#send({ type: 'message_start', message });
    this.#pings = setInterval(() => this.#send({ type: 'ping' }), PING_MS).unref();
    response.once('close', () => clearInterval(this.#pings));
  }

  async finish(reply: Composed, pace: number, fault?: StreamFault): Promise<void> {
    clearInterval(this.#pings);
    const events = eventsOf(reply, pace > 0 ? PIECE : LARGE_PIECE);
    for (const event of fault ? events.slice(0, events.length / 2) : events) {
      if (this.response.destroyed) return;
      this.#send(event);
      if (pace > 0 && event.type === 'content_block_delta') await sleep(pace);
    }
    if (fault === 'error_event') this.fail('overloaded_error', 'Overloaded');
    else if (fault === 'dropped') this.response.write('\n', () => this.response.destroy());
    else if (fault !== 'stalled') this.response.end();
  }

  fail(type: string, message: string): void {
    clearInterval(this.#pings);
    this.#send(errorBody(type, message));
    this.response.end();
  }

  #send(event: StreamEvent): void {
    this.response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  }
}
