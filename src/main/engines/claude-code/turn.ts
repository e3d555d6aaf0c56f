import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { KumikiError } from '../../../shared/errors';
import type { Letter } from '../../../shared/messages/letter';
import { bounded } from '../builtin/calls';
import { QUIT, type Seat } from '../engine';
import type { ServedCalls } from '../outside/calls';
import { type Block, blocksOf, GO_ON, textBlock } from '../outside/messages';
import type { MemberRecord } from '../outside/record';
import { SERVER_NAME } from '../outside/tool-server';
import type { Channel } from './channel';
import type { Message, MessageOf, Question } from './messages';
import type { OwnCalls } from './own-calls';
import type { UsageTotals } from './usage';

const STOPPED = 'Kumiki ended the turn here.';

export type Outcome =
  | { kind: 'done'; lastWord?: string }
  | { kind: 'unavailable'; why: 'signed-out' | 'plan-limit'; resetsAt?: number };

interface Parts {
  channel: Channel;
  usage: UsageTotals;
  seat: Pick<Seat, 'report' | 'maySpend'>;
  record: MemberRecord;
  served: ServedCalls;
  own: OwnCalls;
  takeNotes: () => string[];
  onCompaction: () => void;
}

/** One turn of Claude Code's: from a message of mail to its `result`. */
export class Turn {
  /** Mail that it has not yet put in its conversation, by the id of its line. */
  readonly #sent = new Map<string, Letter[]>();
  /** All that was heard so far has been stored and counted. */
  #handled: Promise<unknown> = Promise.resolve();
  #end: (result: MessageOf<'result'>) => void = () => undefined;
  #fail: (error: unknown) => void = () => undefined;
  #streamedId: string | undefined;
  #retry: AbortController | undefined;
  #hasFailedCall = false;
  #lastWord: string | undefined;
  #error: string | undefined;
  #resetsAt: number | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly signal: AbortSignal,
  ) {}

  async run(): Promise<Outcome> {
    const { parts, signal } = this;
    const { channel } = parts;
    const ended = new Promise<MessageOf<'result'>>((resolve, reject) => {
      [this.#end, this.#fail] = [resolve, reject];
    });
    // It may fail before it is waited for.
    ended.catch(() => undefined);
    channel.listener = {
      hear: (message) => this.#hear(message),
      answer: (question) => this.#answer(question),
    };
    const onAbort = addAbortListener(signal, () => {
      // An interrupt would tell the model that the user has refused its open calls.
      if (signal.reason === QUIT) void channel.close();
      else this.#track(channel.request({ subtype: 'interrupt', cancel_queued: true }));
    });
    let result: MessageOf<'result'>;
    try {
      await this.#sendMail({ otherwise: GO_ON });
      result = await bounded(Promise.race([ended, channel.broken]), signal);
      await this.#handled;
      parts.usage.count(result.modelUsage);
      // It would begin a turn that nobody follows.
      if (this.#sent.size > 0 && !signal.aborted) throw new Error('Claude Code left mail unread.');
    } catch (error) {
      await channel.close();
      signal.throwIfAborted();
      throw error;
    } finally {
      onAbort[Symbol.dispose]();
      channel.stopListening();
      this.#retry?.abort();
    }
    signal.throwIfAborted();
    return this.#outcomeOf(result);
  }

  #outcomeOf({ is_error: failed, result, errors }: MessageOf<'result'>): Outcome {
    if (!failed) return { kind: 'done', lastWord: this.#lastWord };
    if (this.#error === 'authentication_failed') return { kind: 'unavailable', why: 'signed-out' };
    if (this.#error === 'rate_limit') {
      return { kind: 'unavailable', why: 'plan-limit', resetsAt: this.#resetsAt };
    }
    throw new KumikiError('refused', `Claude Code stopped: ${result ?? errors.join(' ')}`);
  }

  async #sendMail({ otherwise }: { otherwise?: string } = {}): Promise<void> {
    const letters = await this.parts.record.unheard();
    const blocks = await blocksOf(letters, true);
    const uuid = randomUUID();
    if (letters.length > 0) await this.parts.record.sending(uuid, letters);
    this.signal.throwIfAborted();
    if (otherwise && letters.length === 0) blocks.push(textBlock(otherwise));
    const content = [...this.parts.takeNotes().map(textBlock), ...blocks].map(apiBlockOf);
    if (content.length === 0) return;
    this.#sent.set(uuid, letters);
    // Unless it is `client_composed`, an "@path" in anyone's mail has that file read unjudged.
    const message = { role: 'user', content };
    this.parts.channel.send({ type: 'user', uuid, client_composed: true, message });
  }

  #track(work: Promise<unknown>): void {
    this.#handled = Promise.all([this.#handled, work.catch(this.#fail)]);
  }

  #hear(message: Message): void {
    const { record } = this.parts;
    switch (message.type) {
      case 'stream_event':
        this.#hearStream(message);
        break;
      case 'assistant':
        this.#hearReply(message);
        break;
      case 'user':
        this.#hearResults(message);
        break;
      case 'command_lifecycle': {
        const letters = message.state === 'started' && this.#sent.get(message.command_uuid);
        if (!letters) break;
        this.#sent.delete(message.command_uuid);
        this.#track(record.heard(letters));
        break;
      }
      case 'rate_limit_event': {
        const { status, resetsAt } = message.rate_limit_info;
        this.#resetsAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
      case 'system':
        this.#hearSystem(message);
        break;
      case 'result':
        this.#end(message);
    }
  }

  #hearStream({ event }: MessageOf<'stream_event'>): void {
    const { record } = this.parts;
    if (event.type === 'message_start') {
      this.#streamedId = event.message.id;
      this.#beginReply();
    } else if (event.type === 'message_stop') {
      this.#endReply();
    } else {
      const { text, thinking } = event.delta;
      if (text) record.stream({ kind: 'text', text });
      if (thinking) record.stream({ kind: 'thinking', text: thinking });
    }
  }

  #beginReply(): void {
    this.#retry?.abort();
    this.parts.seat.report({ type: 'answered' });
    this.parts.record.stream({ kind: 'reset' });
  }

  #endReply(): void {
    this.#track(this.parts.record.said({ endsTurn: false }));
    this.#track(this.parts.usage.afterReply());
  }

  #hearReply({ message, error }: MessageOf<'assistant'>): void {
    const { record, own } = this.parts;
    this.#error = error;
    if (error) return;
    // After a broken stream it asks again without one.
    const isWhole = message.id !== this.#streamedId;
    if (isWhole) this.#beginReply();
    for (const block of message.content) {
      if (block.type === 'tool_use') own.made(block.id, block.name, block.input);
      else if (isWhole && block.type === 'text') record.stream({ kind: 'text', text: block.text });
    }
    if (isWhole) this.#endReply();
  }

  #hearResults({ message }: MessageOf<'user'>): void {
    for (const block of message.content) {
      // What was cut short is closed in Kumiki's own words.
      if (block.type !== 'tool_result' || this.signal.aborted) continue;
      const { tool_use_id: id, content, is_error: isError } = block;
      const blocks = typeof content === 'string' ? content : content.filter((one) => 'text' in one);
      this.#hasFailedCall ||= isError;
      this.#track(this.parts.own.ended(id, blocks, isError));
    }
  }

  #hearSystem(message: MessageOf<'system'>): void {
    if (message.subtype === 'compact_boundary') {
      this.parts.onCompaction();
    } else if (message.subtype === 'api_retry') {
      this.#retry?.abort();
      this.#retry = new AbortController();
      const reason = `Claude Code's request failed (${message.error.replaceAll('_', ' ')})`;
      const at = Date.now() + message.retry_delay_ms;
      this.parts.seat.report({ type: 'retrying', reason, at, over: this.#retry.signal });
    } else if (!message.mcp_servers.some(isConnected)) {
      const problem = "Claude Code did not connect to Kumiki's tools";
      const fix = `see that its settings allow an MCP server named ${SERVER_NAME}, on 127.0.0.1`;
      this.#fail(new KumikiError('refused', { problem, fix }));
    }
  }

  async #answer(question: Question): Promise<object> {
    const { own } = this.parts;
    if (question.subtype === 'can_use_tool') {
      return own.isAllowed(question.tool_use_id)
        ? { behavior: 'allow', updatedInput: question.input }
        : { behavior: 'deny', message: 'Kumiki has not allowed this call.' };
    }
    const { input: hook } = question;
    if (hook.hook_event_name === 'PostToolBatch') {
      const goesOn = await this.#beforeRequest().catch((error: unknown) => {
        if (!this.signal.aborted) this.#fail(error);
        return false;
      });
      return goesOn ? {} : { continue: false, stopReason: STOPPED };
    }
    const output = await (hook.hook_event_name === 'PreToolUse'
      ? own.before(hook, this.signal)
      : own.after(hook));
    return { hookSpecificOutput: { hookEventName: hook.hook_event_name, ...output } };
  }

  /** Holds the next request as long as the team says, and puts new mail in it. False if none is due. */
  async #beforeRequest(): Promise<boolean> {
    const { seat, record, served } = this.parts;
    await this.#handled;
    const lastWord = served.takeLastWord();
    const mayEnd = lastWord !== undefined && !this.#hasFailedCall;
    this.#hasFailedCall = false;
    if (mayEnd && (await record.unheard()).length === 0) {
      this.#lastWord = lastWord;
      return false;
    }
    await seat.maySpend(this.signal);
    await this.#sendMail();
    return true;
  }
}

const apiBlockOf = (block: Block): object =>
  block.type === 'text'
    ? block
    : { type: 'image', source: { type: 'base64', media_type: block.mimeType, data: block.data } };

const isConnected = ({ name, status }: { name: string; status: string }): boolean =>
  name === SERVER_NAME && status === 'connected';
