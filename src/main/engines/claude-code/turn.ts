import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { KumikiError } from '../../../shared/errors';
import type { Letter } from '../../../shared/messages/letter';
import { QUIT, type Unavailability } from '../engine';
import { type PromptBlock, blocksOf, fromKumiki, GO_ON, textBlock } from '../outside/messages';
import type { OutsideMember } from '../outside/outside-engine';
import { SERVER_NAME } from '../outside/tool-server';
import { bounded } from '../tools/call';
import { RetryNotice } from '../turn';
import type { Channel } from './channel';
import type { Message, MessageOf, Question } from './messages';
import { OwnCalls } from './own-calls';
import type { UsageTotals } from './usage';

const STOPPED = 'Kumiki ended the turn here.';
const COMPACTED =
  'Your conversation has been summarised. This is how things stand; it needs no answer.';

/** Why it cannot go on, or else the last word that a call gave, if one ended the turn. */
export type TurnOutcome = Unavailability | { lastWord?: string };

/** One turn of Claude Code's: from a message of mail to its `result`. */
export class ClaudeCodeTurn {
  /** Mail that it has not yet put in its conversation, by the id of its line. */
  readonly #sent = new Map<string, Letter[]>();
  readonly #own: OwnCalls;
  readonly #retrying: RetryNotice;
  /** All that was heard so far has been stored and counted. */
  #handled: Promise<unknown> = Promise.resolve();
  #end: (result: MessageOf<'result'>) => void = () => undefined;
  #fail: (error: unknown) => void = () => undefined;
  #streamedId: string | undefined;
  #hasFailedCall = false;
  #lastWord: string | undefined;
  #error: string | undefined;
  #resetsAt: number | undefined;

  constructor(
    private readonly member: OutsideMember,
    private readonly running: { channel: Channel; usage: UsageTotals },
    /** Kumiki's own words, to come before the next letters. What is left goes with the next turn. */
    private readonly notes: string[],
    private readonly signal: AbortSignal,
  ) {
    this.#own = new OwnCalls(member);
    this.#retrying = new RetryNotice(member.seat.report);
  }

  async run(): Promise<TurnOutcome> {
    const { signal } = this;
    const { channel, usage } = this.running;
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
      usage.count(result.modelUsage);
      // It would begin a turn that nobody follows.
      if (this.#sent.size > 0 && !signal.aborted) throw new Error('Claude Code left mail unread.');
    } catch (error) {
      await channel.close();
      signal.throwIfAborted();
      throw error;
    } finally {
      onAbort[Symbol.dispose]();
      channel.stopListening();
      this.#retrying.clear();
    }
    signal.throwIfAborted();
    return this.#outcomeOf(result);
  }

  #outcomeOf({ is_error: failed, result, errors }: MessageOf<'result'>): TurnOutcome {
    if (!failed) return { lastWord: this.#lastWord };
    if (this.#error === 'authentication_failed') return { why: 'signed-out' };
    if (this.#error === 'rate_limit') return { why: 'plan-limit', resetsAt: this.#resetsAt };
    throw new KumikiError('refused', `Claude Code stopped: ${result ?? errors.join(' ')}`);
  }

  async #sendMail({ otherwise }: { otherwise?: string } = {}): Promise<void> {
    const letters = await this.member.record.unheard();
    const blocks = await blocksOf(letters, true);
    const uuid = randomUUID();
    if (letters.length > 0) await this.member.record.sending(uuid, letters);
    this.signal.throwIfAborted();
    if (otherwise && letters.length === 0) blocks.push(textBlock(otherwise));
    const content = [...this.notes.splice(0).map(textBlock), ...blocks].map(apiBlockOf);
    if (content.length === 0) return;
    this.#sent.set(uuid, letters);
    // Unless it is `client_composed`, an "@path" in anyone's mail has that file read unjudged.
    const message = { role: 'user', content };
    this.running.channel.send({ type: 'user', uuid, client_composed: true, message });
  }

  #track(work: Promise<unknown>): void {
    this.#handled = Promise.all([this.#handled, work.catch(this.#fail)]);
  }

  #hear(message: Message): void {
    const { record } = this.member;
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
    const { record } = this.member;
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
    this.#retrying.clear();
    this.member.seat.report({ type: 'answered' });
    this.member.record.stream({ kind: 'reset' });
  }

  #endReply(): void {
    this.#track(this.member.record.said({ endsTurn: false }));
    this.#track(this.running.usage.afterReply());
  }

  #hearReply({ message, error }: MessageOf<'assistant'>): void {
    const { record } = this.member;
    this.#error = error;
    if (error) return;
    // After a broken stream it asks again without one.
    const isWhole = message.id !== this.#streamedId;
    if (isWhole) this.#beginReply();
    for (const block of message.content) {
      if (block.type === 'tool_use') this.#own.made(block.id, block.name, block.input);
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
      this.#track(this.#own.ended(id, blocks, isError));
    }
  }

  #hearSystem(message: MessageOf<'system'>): void {
    if (message.subtype === 'compact_boundary') {
      this.notes.push(fromKumiki(`${COMPACTED}\n\n${this.member.seat.briefing()}`));
      for (const tool of this.member.tools) tool.onCompaction?.();
    } else if (message.subtype === 'api_retry') {
      const reason = `Claude Code's request failed (${message.error.replaceAll('_', ' ')})`;
      this.#retrying.show(reason, Date.now() + message.retry_delay_ms);
    } else if (!message.mcp_servers.some(isConnected)) {
      const problem = "Claude Code did not connect to Kumiki's tools";
      const fix = `see that its settings allow an MCP server named ${SERVER_NAME}, on 127.0.0.1`;
      this.#fail(new KumikiError('refused', { problem, fix }));
    }
  }

  async #answer(question: Question): Promise<object> {
    if (question.subtype === 'can_use_tool') {
      return this.#own.isAllowed(question.tool_use_id)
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
      ? this.#own.before(hook, this.signal)
      : this.#own.after(hook));
    return { hookSpecificOutput: { hookEventName: hook.hook_event_name, ...output } };
  }

  /** Holds the next request as long as the team says, and puts new mail in it. False if none is due. */
  async #beforeRequest(): Promise<boolean> {
    const { seat, record, calls } = this.member;
    await this.#handled;
    const lastWord = calls.takeLastWord();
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

const apiBlockOf = (block: PromptBlock): object =>
  block.type === 'text'
    ? block
    : { type: 'image', source: { type: 'base64', media_type: block.mimeType, data: block.data } };

const isConnected = ({ name, status }: { name: string; status: string }): boolean =>
  name === SERVER_NAME && status === 'connected';
