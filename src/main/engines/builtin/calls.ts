import { setMaxListeners } from 'node:events';
import { messageOf } from '../../../shared/errors';
import type { ToolCall } from '../../../shared/agent/tool-call';
import { mapStrings } from '../../lib/json';
import {
  type CallOutcome,
  INTERRUPTED_CALL,
  NOT_RUN,
  Printed,
  runCall,
  withNote,
} from '../tools/call';
import type { Conversation, OpenCall } from './history/conversation';
import { fitOutput } from '../tools/output';
import { Repeats } from '../tools/repeats';
import { handlingOf } from '../log/stop';
import { findTool, requireTool, type Tool, type ToolContent } from '../tools/tool';
import type { Draft } from '../log/transcript';
import type { AgentOptions } from './types';

const CUT_OFF = 'This call was not run, because the reply that held it was cut off.';

const failure = ({ key }: ToolCall, content: string): Draft => ({
  type: 'result',
  key,
  content,
  isError: true,
});

/** Gives each call of a turn its result. A call that was cut off stays open for `abandon`. */
export class Calls {
  readonly repeats = new Repeats();
  /** The model must hear of it, so no call of this reply ends the turn. */
  #hasFailure = false;
  /** By key, while a call has no result. */
  readonly #printed = new Map<string, Printed>();

  constructor(
    private readonly conversation: Conversation,
    private readonly options: AgentOptions,
    private readonly signal: AbortSignal,
  ) {
    // Any number of calls may listen at once.
    setMaxListeners(Infinity, signal);
  }

  /** Runs the open calls: neighbours that only read side by side, all others in order. */
  async settle(contextWindow: number): Promise<void> {
    await this.#closeUnsafe();
    this.repeats.nextReply();
    const batches: OpenCall[][] = [];
    for (const call of this.#open()) {
      const batch = batches.at(-1);
      const joins = batch && [...batch, call].every((each) => this.#toolFor(each)?.readOnly);
      if (joins) batch.push(call);
      else batches.push([call]);
    }
    for (const batch of batches) {
      this.signal.throwIfAborted();
      await Promise.all(batch.map((call) => this.#answer(call, contextWindow)));
    }
    this.signal.throwIfAborted();
  }

  /** The results that close whatever is still open. */
  abandon(): Draft[] {
    return this.#open().map((call) => {
      const said = this.#printed.get(call.key)?.asInterrupted ?? INTERRUPTED_CALL;
      return failure(call, call.started ? this.options.model.redact(said) : NOT_RUN);
    });
  }

  #open(): OpenCall[] {
    return [...this.conversation.openCalls.values()];
  }

  #toolFor({ name }: ToolCall): Tool | undefined {
    return findTool(this.options.tools, name);
  }

  /** Closes the calls of a reply that was cut off, and those that a crash has put in doubt. */
  async #closeUnsafe(): Promise<void> {
    const reply = this.conversation.entries.findLast((entry) => entry.type === 'reply');
    const whole = reply && handlingOf(reply).whole;
    let inDoubt = false;
    const results = this.#open().flatMap((call) => {
      if (!whole) return failure(call, CUT_OFF);
      if (!call.started) return inDoubt ? failure(call, NOT_RUN) : [];
      if (this.#toolFor(call)?.resumable) return [];
      inDoubt = true;
      return failure(call, INTERRUPTED_CALL);
    });
    this.#hasFailure = results.length > 0;
    if (results.length > 0) await this.conversation.record(results);
  }

  async #answer(call: OpenCall, contextWindow: number): Promise<void> {
    const { model, outputDir } = this.options;
    let content: ToolContent;
    let lastWord: string | undefined;
    let isError = false;
    const startedAt = performance.now();
    try {
      ({ content, lastWord } = await this.#run(call));
    } catch (error) {
      if (this.signal.aborted) return;
      isError = this.#hasFailure = true;
      content = messageOf(error);
    }
    const readOnly = this.#toolFor(call)?.readOnly ?? true;
    const ms = performance.now() - startedAt;
    const warning = this.repeats.add({ call, content, isError, readOnly, ms });
    content = withNote(content, warning, '\n');
    const { key } = call;
    this.#printed.delete(key);
    const redacted = mapStrings(content, (text) => model.redact(text));
    const fitted = await fitOutput(redacted, { key, dir: outputDir, contextWindow });
    const isLast = !this.#hasFailure && this.conversation.openCalls.size === 1;
    const said = isLast && lastWord ? { text: model.redact(lastWord), endsTurn: true } : undefined;
    await this.conversation.record([{ type: 'result', key, content: fitted, isError, said }]);
  }

  #run({ started, ...call }: OpenCall): Promise<CallOutcome> {
    const { permit, tools, model, onDelta } = this.options;
    const { key } = call;
    const tool = requireTool(tools, call.name);
    const printed = new Printed();
    this.#printed.set(key, printed);
    const onStart = async (): Promise<void> => {
      // Synced, so that not even a power cut can make a change run twice.
      const sync = !tool.readOnly && !tool.resumable;
      if (!started) await this.conversation.record([{ type: 'start', key }], { sync });
    };
    const onOutput = (text: string): void => {
      printed.add(text);
      onDelta({ kind: 'output', callId: key, text: model.redact(text) });
    };
    const options = { permit, signal: this.signal, onStart, onOutput };
    return runCall(tool, { ...call, resumed: started }, options);
  }
}
