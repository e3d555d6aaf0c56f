import { KumikiError, messageOf } from '../../../shared/errors';
import type { Mask } from '../../exec/environment/mask';
import { KeyedMutex } from '../../lib/concurrency';
import { mapStrings } from '../../lib/json';
import type { Seat } from '../engine';
import { disarm } from '../envelope';
import { INTERRUPTED_CALL, Printed, runCall, withNote } from '../tools/call';
import { fitOutput } from '../tools/output';
import { Repeats } from '../tools/repeats';
import { findTool, requireTool, type Tool, type ToolContent } from '../tools/tool';
import type { CallResult, MemberRecord } from './record';

export type OnCall = (name: string, input: unknown) => Promise<CallResult>;

/** Runs the calls that a member's program makes to Kumiki's tools, each through the member's gate. */
export class ServedCalls {
  readonly #changes = new KeyedMutex();
  readonly #running = new Set<Promise<unknown>>();
  #turn: { signal: AbortSignal; over: AbortController; repeats: Repeats } | undefined;
  #lastWord: string | undefined;

  constructor(
    private readonly tools: Tool[],
    private readonly seat: Pick<Seat, 'permit' | 'report' | 'runner'>,
    private readonly record: MemberRecord,
    private readonly mask: Mask,
  ) {}

  /** Calls are answered only during `work`, whose signal is also aborted if they get nowhere. */
  async during<T>(outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const over = new AbortController();
    const signal = AbortSignal.any([outer, over.signal]);
    this.#turn = { signal, over, repeats: new Repeats() };
    try {
      return await work(signal);
    } finally {
      this.#turn = undefined;
      over.abort();
      await Promise.allSettled(this.#running);
    }
  }

  readonly call: OnCall = async (name, input) => {
    if (!this.#turn) throw new Error('No turn is under way.');
    const { signal, over, repeats } = this.#turn;
    const startedAt = performance.now();
    const readOnly = findTool(this.tools, name)?.readOnly ?? true;
    const answer = (): Promise<CallResult> => this.#answer(name, input, signal);
    // A program may make many at once: those that change something run in order.
    const running = readOnly ? answer() : this.#changes.take(answer);
    this.#running.add(running);
    const result = await running.finally(() => this.#running.delete(running));

    const ms = performance.now() - startedAt;
    repeats.nextReply();
    const warning = repeats.add({ call: { name, input }, ...result, readOnly, ms });
    if (repeats.verdict) over.abort(new KumikiError('model', repeats.verdict));
    return { ...result, content: withNote(result.content, warning, '\n') };
  };

  /** What the latest call gave to `endTurn`, for a driver that can stop its program there. */
  takeLastWord(): string | undefined {
    const lastWord = this.#lastWord;
    this.#lastWord = undefined;
    return lastWord;
  }

  async #answer(name: string, input: unknown, signal: AbortSignal): Promise<CallResult> {
    const { record, mask, seat } = this;
    signal.throwIfAborted();
    this.#lastWord = undefined;
    const resumable = findTool(this.tools, name)?.resumable;
    const { key, resumed } = await record.called({ name, input }, resumable);
    const printed = new Printed();
    const onOutput = (text: string): void => {
      printed.add(text);
      seat.report({ type: 'delta', delta: { kind: 'output', callId: key, text } });
    };
    let content: ToolContent;
    let isError = false;
    try {
      ({ content, lastWord: this.#lastWord } = await runCall(
        requireTool(this.tools, name),
        { id: key, key, name, input, resumed },
        { permit: seat.permit, signal, onStart: () => record.started(key), onOutput },
      ));
    } catch (error) {
      // It stays open in the log, for a repeat or for the end of the turn.
      const staysOpen = signal.aborted && (resumable || printed.isEmpty);
      if (staysOpen) return { content: INTERRUPTED_CALL, isError: true };
      [content, isError] = [signal.aborted ? printed.asInterrupted : messageOf(error), true];
    }
    const masked = mapStrings(content, mask.text);
    const result = {
      content: await fitOutput(masked, { key, dir: seat.runner.outputDir }),
      isError,
    };
    await record.answered(key, result);
    return { content: mapStrings(result.content, disarm), isError };
  }
}
