/**
 * Team tools for an engine that gives a call only so long. To the
 * rest of the team it looks like one that waits: the member stays in its turn until each call has
 * its result, and changes nothing meanwhile.
 */
import { randomUUID } from 'node:crypto';
import { underWay } from '../../../shared/agent/tool-call';
import { messageOf } from '../../../shared/errors';
import {
  type CallContext,
  QUIT,
  type Seat,
  type Session,
  type TeamTool,
  type TurnEnd,
} from '../../engines/engine';
import type { CallJournal, StoredCall } from '../../store/call-journal';
import type { MemberLog } from '../../store/member-log';
import type { MemberSession } from './member';

/** A call that has been started. */
interface Running {
  call: StoredCall;
  result: Promise<string>;
  /** Set if the result leaves the member nothing to do. */
  lastWord: () => string | undefined;
}

export class LongCalls {
  /** Those whose result will be mailed. */
  readonly #pending = new Map<StoredCall, Promise<void>>();
  /** Mail that the member must answer before its turn is over. */
  readonly #owed: string[] = [];
  #lastWord: string | undefined;
  #turn = new AbortController();

  constructor(
    private readonly tools: TeamTool[],
    private readonly limitSeconds: number,
    private readonly journal: CallJournal,
    private readonly log: MemberLog,
    private readonly tell: (id: string, text: string, more: { quiet: boolean }) => Promise<unknown>,
  ) {}

  /** Opens the member's session, with these calls in between. */
  async open(seat: Seat, open: (seat: Seat) => Promise<Session>): Promise<MemberSession> {
    const unfinished = await this.journal.unfinished();
    const session = await open({
      ...seat,
      tools: this.tools.map((tool) =>
        tool.readOnly ? tool : { ...tool, run: (input, call) => this.#answer(tool, input, call) },
      ),
      permit: async (call, signal) => {
        const tool = this.tools.find(({ name }) => name === call.name);
        if (tool?.readOnly ?? call.actionWith(call.input).kind === 'read') {
          return seat.permit(call, signal);
        }
        const [pending] = this.#pending.keys();
        if (pending) return { allowed: false, reason: underWay(pending.name) };
        return seat.permit(call, signal);
      },
    });
    return {
      hasUnfinishedCalls: unfinished.length > 0,
      runTurn: (signal) => this.#runTurn(session, unfinished.splice(0), signal),
      close: () => session.close(),
    };
  }

  async #runTurn(session: Session, earlier: StoredCall[], signal: AbortSignal): Promise<TurnEnd> {
    const turn = (this.#turn = new AbortController());
    const abort = (): void => turn.abort(signal.reason);
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
    try {
      for (const call of earlier) {
        const tool = this.tools.find(({ name }) => name === call.name);
        if (tool) await this.#mailResult(this.#start(tool, call, turn.signal));
      }
      let end: TurnEnd = { kind: 'done', text: this.log.lastText };
      if (earlier.length === 0 || this.log.owesReply) end = await session.runTurn(signal);
      while (end.kind === 'done') {
        await Promise.all(this.#pending.values());
        if (signal.aborted) return { kind: 'interrupted' };
        if (this.#owed.splice(0).every((id) => this.log.hasSeen(id))) return await this.#finish();
        end = await session.runTurn(signal);
      }
      return end;
    } finally {
      signal.removeEventListener('abort', abort);
      turn.abort(new Error('The turn has ended.'));
      await Promise.allSettled(this.#pending.values());
      this.#lastWord = undefined;
    }
  }

  async #finish(): Promise<TurnEnd> {
    const text = this.#lastWord;
    if (text !== undefined) {
      await this.log.record([{ type: 'lastWord', said: { text, endsTurn: true } }]);
    }
    return { kind: 'done', text: this.log.lastText };
  }

  async #answer(tool: TeamTool, input: StoredCall['input'], context: CallContext): Promise<string> {
    const { name } = tool;
    const call = { id: randomUUID(), key: context.key, name, input, done: false };
    // Once the engine has had an answer, only the end of the turn stops the call.
    const cancelled = new AbortController();
    const cancel = (): void => cancelled.abort(context.signal.reason);
    context.signal.addEventListener('abort', cancel);
    const signal = AbortSignal.any([this.#turn.signal, cancelled.signal]);
    const running = this.#start(tool, call, signal, context.onOutput);
    const isLate = await outlasts(running.result, this.limitSeconds);
    context.signal.removeEventListener('abort', cancel);

    if (!isLate) {
      const lastWord = running.lastWord();
      if (lastWord !== undefined) context.endTurn?.(lastWord);
      return running.result;
    }
    const stored = this.journal.record(call);
    const mailed = Promise.allSettled([stored])
      .then(() => this.#mailResult(running))
      .finally(() => this.#pending.delete(call));
    this.#pending.set(call, mailed);
    // The turn awaits it, but perhaps only later.
    mailed.catch(() => undefined);
    await stored;
    context.endTurn?.(`Waiting for the result of ${name}.`);
    return underWay(name);
  }

  #start(
    tool: TeamTool,
    call: StoredCall,
    signal: AbortSignal,
    onOutput: CallContext['onOutput'] = () => undefined,
  ): Running {
    const { key, name, input } = call;
    let lastWord: string | undefined;
    const endTurn = (text: string): void => void (lastWord = text);
    const context = { id: key, key, name, input, signal, onOutput, endTurn };
    const result = Promise.resolve().then(() => tool.run(input, context));
    return { call, result, lastWord: () => lastWord };
  }

  async #mailResult({ call, result, lastWord }: Running): Promise<void> {
    const { signal } = this.#turn;
    let text: string;
    try {
      text = `The result of your ${call.name} call:\n${await result}`;
    } catch (error) {
      // The next process takes it up.
      if (signal.reason === QUIT) return;
      text = signal.aborted
        ? `Your ${call.name} call was interrupted, and has no result.`
        : `Your ${call.name} call failed:\n${messageOf(error)}`;
    }
    this.#lastWord = lastWord();
    const quiet = this.#lastWord !== undefined || signal.aborted;
    await this.tell(call.id, text, { quiet });
    if (!quiet) this.#owed.push(call.id);
    await this.journal.record({ ...call, done: true });
  }
}

async function outlasts(work: Promise<unknown>, seconds: number): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, seconds * 1000, true);
  });
  const settled = Promise.allSettled([work]).then(() => false);
  return Promise.race([late, settled]).finally(() => clearTimeout(timer));
}
