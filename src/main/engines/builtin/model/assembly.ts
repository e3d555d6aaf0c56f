import type Anthropic from '@anthropic-ai/sdk';
import { isObject, jsonIn } from '../../../lib/json';

/** A gateway may leave out any of these, whatever the SDK's types say. */
type Sparse = Partial<Pick<Anthropic.Message, 'content' | 'usage'>>;

interface Slot {
  index?: number;
  block: Anthropic.ContentBlock;
  /** A call's input, as far as it has come. */
  json: string;
}

/** A kind that adds nothing to the reply has none. */
function lengthOf(delta: Anthropic.RawContentBlockDelta): number {
  const { text, thinking, partial_json } = delta as {
    text?: unknown;
    thinking?: unknown;
    partial_json?: unknown;
  };
  const piece = text ?? thinking ?? partial_json;
  return typeof piece === 'string' ? piece.length : 0;
}

function extend(slot: Slot, delta: Anthropic.RawContentBlockDelta): void {
  const { block } = slot;
  if (delta.type === 'input_json_delta') {
    slot.json += delta.partial_json;
  } else if (delta.type === 'text_delta' && block.type === 'text') {
    block.text = (block.text || '') + delta.text;
  } else if (delta.type === 'thinking_delta' && block.type === 'thinking') {
    block.thinking = (block.thinking || '') + delta.thinking;
  } else if (delta.type === 'signature_delta' && block.type === 'thinking') {
    block.signature = delta.signature;
  }
}

/**
 * Puts a reply together from its events. The SDK's own helper throws on a missing count or on input
 * that is not JSON, which would look like a dropped stream and be paid for again. It also closes
 * input that breaks off, so that half of a call would run.
 */
export class Assembly {
  /** Of its text, thinking and calls so far, in characters. */
  length = 0;
  readonly #message: Anthropic.Message;
  readonly #slots: Slot[];

  constructor(start: Anthropic.Message) {
    const { content, usage } = start as Sparse;
    this.#message = { ...start, stop_reason: null, usage: { ...usage } as Anthropic.Usage };
    this.#slots = (content ?? []).map((block, index) => ({ index, block, json: '' }));
  }

  get usage(): Partial<Anthropic.Usage> {
    return this.#message.usage;
  }

  get hasStopped(): boolean {
    return this.#message.stop_reason !== null;
  }

  add(event: Anthropic.RawMessageStreamEvent): void {
    if (event.type === 'content_block_start') {
      this.#slots.push({ index: event.index, block: event.content_block, json: '' });
      this.length += JSON.stringify(event.content_block).length;
    } else if (event.type === 'content_block_delta') {
      const slot = this.#slots.findLast(({ index }) => index === event.index);
      if (slot) extend(slot, event.delta);
      this.length += lengthOf(event.delta);
    } else if (event.type === 'message_delta') {
      const { delta, usage } = event as Partial<Anthropic.RawMessageDeltaEvent>;
      if (delta?.stop_reason) Object.assign(this.#message, delta);
      // Counts are running totals, so a zero only says that this event does not know.
      const known = Object.entries(usage ?? {}).filter(([, count]) => count);
      Object.assign(this.#message.usage, Object.fromEntries(known));
    }
  }

  finish(): Anthropic.Message {
    let stop = this.#message.stop_reason;
    const content = this.#slots.map(({ block, json }) => {
      if (!('input' in block) || json.trim() === '') return block;
      const input = jsonIn(json);
      if (isObject(input)) return { ...block, input };
      if (stop === 'tool_use' || stop === 'end_turn' || stop === 'pause_turn') {
        stop = 'schema_enforcement_failed';
      }
      return { ...block, input: {} };
    });
    return { ...this.#message, content, stop_reason: stop };
  }
}
