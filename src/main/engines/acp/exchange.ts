import { addAbortListener } from 'node:events';
import type { ContentBlock, SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { KumikiError } from '../../../shared/errors';
import type { Letter } from '../../../shared/messages/letter';
import { KeyedMutex } from '../../lib/concurrency';
import { envelope } from '../envelope';
import type { OutsideMember } from '../outside/outside-engine';
import { bounded, NOT_RUN, withNote } from '../tools/call';
import { outputTextOf } from '../tools/output';
import type { CallResult } from '../outside/record';
import { RetryNotice } from '../turn';
import type { AcpAgent } from './agent';
import { CallOrder } from './call-order';
import type { Costs } from './cost';
import { lateResult, markOf } from './prompt';

export const NO_TURN: CallResult = { content: NOT_RUN, isError: true };

const SHORT_STOPS: Partial<Record<StopReason, string>> = {
  max_tokens: 'ran out of tokens',
  max_turn_requests: 'stopped at its limit of requests, or for going in circles',
  refusal: 'refused to go on',
  cancelled: 'cancelled its own turn',
};

export interface AcpMember extends OutsideMember {
  /** Of its program. */
  title: string;
  costs: Costs;
}

/** One prompt, and all that the program says and calls until it has answered it. */
export class Exchange {
  /** Letters that the program was given, and of which no reply shows yet that it kept them. */
  unconfirmed: Letter[] = [];
  hasAnswered = false;
  /** The results of calls that the program would not wait for, for the next prompt. */
  readonly #late: Promise<string>[] = [];
  readonly #stopped = new AbortController();
  readonly #delivering = new KeyedMutex();
  readonly #order = new CallOrder();
  readonly #retrying: RetryNotice;
  /** What it has said since it reported that the turn failed. */
  #failure: string | undefined;
  #hasStopped = false;

  constructor(
    private readonly agent: AcpAgent,
    private readonly member: AcpMember,
    private readonly signal: AbortSignal,
  ) {
    this.#retrying = new RetryNotice(member.seat.report);
  }

  /** The program may still be at work, or have dropped a letter. */
  get isInDoubt(): boolean {
    return !this.#hasStopped || this.unconfirmed.length > 0;
  }

  /** Resolves to what the model must still be told, which is nothing after its last word. */
  async run(prompt: ContentBlock[], letters: Letter[]): Promise<string[]> {
    const { agent, signal } = this;
    const { title, costs } = this.member;
    this.unconfirmed = letters;
    const stopping = AbortSignal.any([signal, this.#stopped.signal]);
    const answer = agent.prompt(prompt);
    const listener = addAbortListener(stopping, () => agent.cancel());
    const { stop, tokens } = await bounded(answer, stopping)
      .catch(async (error: unknown) => {
        await costs.count(agent).catch(() => undefined);
        throw error;
      })
      .finally(() => {
        listener[Symbol.dispose]();
        this.#retrying.clear();
      });
    this.#hasStopped = true;
    await costs.count(agent, tokens);
    signal.throwIfAborted();
    if (this.#failure !== undefined) throw new Error(this.#failure.trim() || 'The turn failed.');
    if (stop !== 'cancelled') this.#confirm();
    if (this.#late.length > 0) return Promise.all(this.#late);
    if (!SHORT_STOPS[stop]) return [];
    const fix = 'read its log, then send it a message that says what to do';
    throw new KumikiError('model', { problem: `${title} ${SHORT_STOPS[stop]}`, fix });
  }

  hear(update: SessionUpdate): void {
    const { record, costs } = this.member;
    const trouble = this.agent.launch.troubleIn?.(update);
    if (trouble === 'failed') this.#failure ??= '';
    else if (trouble) this.#retrying.show(trouble.retrying, Date.now());
    const kind = update.sessionUpdate;
    if (kind === 'tool_call') this.#order.announce();
    if (kind === 'usage_update' && update.cost?.currency === 'USD') {
      costs.told(this.agent, update.cost.amount);
    }
    if (kind !== 'agent_message_chunk' && kind !== 'agent_thought_chunk') return;
    if (update.content.type !== 'text' || update.content.text === '') return;
    // Gemini CLI puts a heading before every thought, even an empty one.
    const text = update.content.text.replace(/^\*{4}\n/, '');
    if (this.#failure !== undefined) {
      this.#failure += text;
    } else {
      this.#confirm();
      record.stream({ kind: kind === 'agent_message_chunk' ? 'text' : 'thinking', text });
    }
  }

  /**
   * Answers a call. If the program would give up on it first, the prompt is cancelled instead, so
   * that the wait costs nothing, and the result is the next prompt.
   */
  async answer(name: string, input: unknown): Promise<CallResult> {
    await this.#order.receive();
    if ([this.signal, this.#stopped.signal].some(({ aborted }) => aborted)) return NO_TURN;
    // A later call may be of the same reply as the one that new mail went with.
    if (!this.hasAnswered) this.#confirm();
    this.#retrying.clear();
    const { toolSeconds } = this.agent.launch;
    const result = this.#resultOf(name, input);
    const timer = toolSeconds && setTimeout(() => this.#stopped.abort(), toolSeconds * 1000);
    const listener = addAbortListener(this.#stopped.signal, () => {
      const late = result.then(({ content }) => lateResult(name, outputTextOf(content)));
      late.catch(() => undefined);
      this.#late.push(late);
    });
    const { content, isError } = await result.finally(() => {
      clearTimeout(timer);
      listener[Symbol.dispose]();
    });
    if (this.#stopped.signal.aborted) return NO_TURN;
    const mail = await this.#delivering.take(() => this.#deliver());
    return { content: withNote(content, mail, '\n\n'), isError };
  }

  /** The program asks its model as soon as it has this, so here is where a pause or a budget holds. */
  async #resultOf(name: string, input: unknown): Promise<CallResult> {
    const { seat, costs, calls } = this.member;
    const result = await calls.call(name, input);
    // Without its cost, no budget would hold.
    await costs.count(this.agent).catch((error: unknown) => this.agent.end(error));
    await seat.maySpend(this.signal);
    return result;
  }

  /** Resolves to new mail that must go with the result, as the program takes none in mid-turn. */
  async #deliver(): Promise<string | undefined> {
    const given = new Set(this.unconfirmed.map(({ id }) => id));
    const letters = (await this.member.record.unheard()).filter(({ id }) => !given.has(id));
    if (letters.length === 0) return undefined;
    const text = letters.flatMap((one) => [envelope(one), markOf(one)]).join('\n\n');
    const isSteered = await this.agent.steer(text).catch(() => false);
    this.unconfirmed = [...this.unconfirmed, ...letters];
    return isSteered ? undefined : text;
  }

  /** The model is replying, so it has had all that it was given. */
  #confirm(): void {
    const { seat, record } = this.member;
    this.#retrying.clear();
    if (!this.hasAnswered) seat.report({ type: 'answered' });
    this.hasAnswered = true;
    if (this.unconfirmed.length === 0) return;
    // A line that cannot be stored is stored with the next, whose failure ends the turn.
    record.heard(this.unconfirmed).catch(() => undefined);
    this.unconfirmed = [];
  }
}
