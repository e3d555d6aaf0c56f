import { addAbortListener, setMaxListeners } from 'node:events';
import { messageOf } from '../../../shared/errors';
import type { ToolCall } from '../../../shared/agent/tool-call';
import type { Conversation, OpenCall } from './history/conversation';
import { fitOutput } from './output';
import { Repeats } from './repeats';
import { mapStrings } from './request';
import { handlingOf } from './stop';
import { actionOf, findTool, requireTool } from './tool';
import type { Draft } from './history/transcript';
import type { AgentOptions, Tool, ToolContent } from './types';
import { paragraphs } from '../../lib/text';

/** How long a tool or the gate may take to notice an abort. */
const GRACE_MS = 5000;

export const INTERRUPTED_CALL =
  'This call was interrupted. It may have done all, some or none of its work: check before you repeat it.';
const PRINTED_LENGTH = 12_000;

/** The end of what a call prints while it runs, which an interrupt must not erase. */
export class Printed {
  #text = '';

  add(text: string): void {
    this.#text = (this.#text + text).slice(-PRINTED_LENGTH);
  }

  get isEmpty(): boolean {
    return this.#text === '';
  }

  get asInterrupted(): string {
    const text = this.#text.toWellFormed();
    return paragraphs(INTERRUPTED_CALL, text && `The last that it printed:\n${text}`);
  }
}

export const NOT_RUN = 'This call was not run, because the turn was interrupted.';
const CUT_OFF = 'This call was not run, because the reply that held it was cut off.';

interface Outcome {
  content: ToolContent;
  /** The call has ended the member's turn with this. */
  lastWord?: string;
}

const failure = ({ key }: ToolCall, content: string): Draft => ({
  type: 'result',
  key,
  content,
  isError: true,
});

export function withNote(content: ToolContent, text: string | undefined, gap: string): ToolContent {
  if (!text) return content;
  return typeof content === 'string' ? content + gap + text : [...content, { type: 'text', text }];
}

/** Waits for the work, but not for long after an abort. */
export async function bounded<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let listener: Disposable | undefined;
  const overdue = new Promise<never>((_resolve, reject) => {
    listener = addAbortListener(signal, () => {
      timer = setTimeout(() => reject(new Error('It did not stop in time.')), GRACE_MS);
    });
  });
  try {
    return await Promise.race([work, overdue]);
  } finally {
    listener?.[Symbol.dispose]();
    clearTimeout(timer);
  }
}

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

  async #run({ started, ...call }: OpenCall): Promise<Outcome> {
    const { signal } = this;
    const { permit, tools, model, onDelta } = this.options;
    const tool = requireTool(tools, call.name);
    const pending = {
      ...call,
      resumed: started,
      actionWith: (input: unknown) => actionOf(tool, input),
    };
    const answer = await bounded(permit(pending, signal), signal);
    signal.throwIfAborted();
    if (!answer.allowed) throw new Error(answer.reason);
    if (!started) {
      // Synced, so that not even a power cut can make a change run twice.
      const sync = !tool.readOnly && !tool.resumable;
      await this.conversation.record([{ type: 'start', key: call.key }], { sync });
      signal.throwIfAborted();
    }
    const printed = new Printed();
    this.#printed.set(call.key, printed);
    const onOutput = (text: string): void => {
      printed.add(text);
      onDelta({ kind: 'output', callId: call.key, text: model.redact(text) });
    };
    const run = async (): Promise<Outcome> => {
      let lastWord: string | undefined;
      const endTurn = (text: string): void => void (lastWord = text);
      const content = await tool.run({ ...call, input: answer.input, signal, onOutput, endTurn });
      const { replacement = content, notes } = await answer.after(content);
      const isUntouched = !notes && replacement === content;
      return {
        content: withNote(replacement, notes, '\n\n'),
        lastWord: isUntouched ? lastWord : undefined,
      };
    };
    return bounded(run(), signal);
  }
}
