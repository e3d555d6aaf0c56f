/** One call of a tool, as every engine runs it. */
import { addAbortListener } from 'node:events';
import { paragraphs } from '../../lib/text';
import type { CallContext, PendingCall, Seat } from '../engine';
import { actionOf, type Tool, type ToolContent } from './tool';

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

export interface CallOutcome {
  content: ToolContent;
  /** The call has ended the member's turn with this. */
  lastWord?: string;
}

interface CallOptions extends Pick<Seat, 'permit'>, Pick<CallContext, 'signal' | 'onOutput'> {
  /** Stores that the call has passed the gate. It runs only after this. */
  onStart: () => Promise<void>;
}

/** Asks the gate, runs the tool, and lets the gate add to its result. A refusal is thrown. */
export function runCall(
  tool: Tool,
  { resumed, ...call }: Omit<PendingCall, 'actionWith'>,
  { permit, signal, onStart, onOutput }: CallOptions,
): Promise<CallOutcome> {
  async function run(): Promise<CallOutcome> {
    const answer = await permit(
      { ...call, resumed, actionWith: (input) => actionOf(tool, input) },
      signal,
    );
    signal.throwIfAborted();
    if (!answer.allowed) throw new Error(answer.reason);
    await onStart();
    signal.throwIfAborted();

    let lastWord: string | undefined;
    const endTurn = (text: string): void => void (lastWord = text);
    const content = await tool.run({ ...call, input: answer.input, signal, onOutput, endTurn });
    const { replacement = content, notes } = await answer.after(content);
    const isUntouched = !notes && replacement === content;
    return {
      content: withNote(replacement, notes, '\n\n'),
      lastWord: isUntouched ? lastWord : undefined,
    };
  }
  return bounded(run(), signal);
}
