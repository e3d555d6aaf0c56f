import { KumikiError, messageOf } from '../../../shared/errors';
import type { Mask } from '../../exec/environment/mask';
import { KeyedMutex } from '../../lib/concurrency';
import { bounded, INTERRUPTED_CALL, Printed, withNote } from '../builtin/calls';
import { disarm } from '../builtin/envelope';
import { fitOutput } from '../builtin/output';
import { Repeats } from '../builtin/repeats';
import { mapStrings } from '../builtin/request';
import { actionOf, findTool, requireTool } from '../builtin/tool';
import type { Tool, ToolContent } from '../builtin/types';
import type { Seat } from '../engine';
import type { CallResult, MemberRecord } from './record';

export type Caller = (name: string, input: unknown) => Promise<CallResult>;

/** Runs the calls that a member's program makes to Kumiki's tools, each through the member's gate. */
export class ServedCalls {
  readonly #changes = new KeyedMutex();
  readonly #running = new Set<Promise<unknown>>();
  #lastWord: string | undefined;

  constructor(
    private readonly tools: Tool[],
    private readonly seat: Pick<Seat, 'permit' | 'report' | 'runner' | 'tools' | 'log'>,
    private readonly record: MemberRecord,
    private readonly mask: Mask,
  ) {
    seat.log.onCompaction(() => tools.forEach((tool) => tool.onCompaction?.()));
  }

  /** For the calls of one turn. A member that gets nowhere has `over` aborted, with the reason. */
  callerFor(signal: AbortSignal, over: AbortController): Caller {
    const repeats = new Repeats();
    return async (name, input) => {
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
  }

  /** What the latest call gave to `endTurn`, for a driver that can stop its program there. */
  takeLastWord(): string | undefined {
    const lastWord = this.#lastWord;
    this.#lastWord = undefined;
    return lastWord;
  }

  /** A turn ends only after this. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  async #answer(name: string, input: unknown, signal: AbortSignal): Promise<CallResult> {
    const { record, mask, seat } = this;
    signal.throwIfAborted();
    this.#lastWord = undefined;
    const resumable = findTool(this.tools, name)?.resumable;
    const call = await record.called({ name, input }, resumable);
    const printed = new Printed();
    const { key } = call;
    let content: ToolContent;
    let isError = false;
    try {
      content = await bounded(this.#run({ ...call, name, input }, printed, signal), signal);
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

  async #run(
    { resumed, ...given }: { key: string; name: string; input: unknown; resumed: boolean },
    printed: Printed,
    signal: AbortSignal,
  ): Promise<ToolContent> {
    const { permit, report, tools: teamTools } = this.seat;
    const tool = requireTool(this.tools, given.name);
    const call = { ...given, id: given.key };
    const answer = await permit(
      { ...call, resumed, actionWith: (input) => actionOf(tool, input) },
      signal,
    );
    signal.throwIfAborted();
    if (!answer.allowed) throw new Error(answer.reason);
    await this.record.started(call.key);
    const onOutput = (text: string): void => {
      printed.add(text);
      report({ type: 'delta', delta: { kind: 'output', callId: call.key, text } });
    };
    const endTurn = (lastWord: string): void => void (this.#lastWord = lastWord);
    const content = await tool
      .run({ ...call, input: answer.input, signal, onOutput, endTurn })
      .finally(() => {
        if (teamTools.some(({ name }) => name === call.name)) return;
        report({ type: 'worked', mayHaveChangedFiles: !tool.readOnly });
      });
    const { replacement = content, notes } = await answer.after(content);
    if (notes) this.#lastWord = undefined;
    return withNote(replacement, notes, '\n\n');
  }
}
