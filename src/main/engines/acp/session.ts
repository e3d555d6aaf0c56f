import { addAbortListener } from 'node:events';
import { RequestError } from '@agentclientprotocol/sdk';
import { KumikiError } from '../../../shared/errors';
import type { Seat, Session, TurnEnd } from '../engine';
import type { ServedCalls } from '../outside/calls';
import { blocksOf, conversationLost, GO_ON, textBlock } from '../outside/messages';
import type { CallResult, MemberRecord } from '../outside/record';
import { type Agent, type AgentOptions, reasonOf } from './agent';
import type { Costs } from './cost';
import { Exchange, NO_TURN } from './exchange';
import { markOf } from './prompt';

interface Parts {
  title: string;
  /** The system prompt. */
  prompt: string;
  record: MemberRecord;
  calls: ServedCalls;
  costs: Costs;
  start: (onUpdate: AgentOptions['onUpdate'], signal: AbortSignal) => Promise<Agent>;
}

/**
 * One member's turns on an ACP program. The program starts with the first, and again whenever its
 * state is in doubt: the conversation that it then loads shows which letters it has.
 */
export class AcpSession implements Session {
  #agent: Agent | undefined;
  /** The model and effort that the program was given. */
  #settings = '';
  #exchange: Exchange | undefined;
  /** To come before the letters of the next prompt. */
  #preface: string[] = [];

  constructor(
    private readonly seat: Seat,
    private readonly parts: Parts,
  ) {}

  runTurn(signal: AbortSignal): Promise<TurnEnd> {
    return this.parts.record.runTurn(signal, () => this.#work(signal));
  }

  onCall(name: string, input: unknown): Promise<CallResult> {
    return this.#exchange?.answer(name, input) ?? Promise.resolve(NO_TURN);
  }

  async close(): Promise<void> {
    await this.#agent?.end();
    this.#agent = undefined;
    this.parts.record.programEnded();
  }

  async #work(signal: AbortSignal): Promise<void> {
    const { seat } = this;
    const { title, record } = this.parts;
    await record.unheard();
    while (seat.log.owesReply) {
      await seat.maySpend(signal);
      try {
        await this.#prompt(await this.#ready(signal), signal);
      } catch (error) {
        signal.throwIfAborted();
        const unavailable = await this.#agent?.unavailable(error);
        // Only a new process reads a new login.
        await this.close();
        if (error instanceof KumikiError) throw error;
        if (!unavailable) {
          throw new KumikiError('model', `${title} failed: ${reasonOf(error)}`, { cause: error });
        }
        seat.report({ type: 'unavailable', ...unavailable });
      }
    }
  }

  async #prompt(agent: Agent, signal: AbortSignal): Promise<void> {
    const { seat } = this;
    const { record, calls } = this.parts;
    const letters = await record.unheard();
    const prompt = [
      ...this.#preface.map(textBlock),
      ...(await blocksOf(letters, agent.takesImages)),
      ...letters.map(markOf).map(textBlock),
    ];
    signal.throwIfAborted();

    const over = new AbortController();
    const during = AbortSignal.any([signal, over.signal]);
    const call = calls.callerFor(during, over);
    const exchange = (this.#exchange = new Exchange(agent, { ...this.parts, seat, call }, during));
    try {
      this.#preface = await exchange.run(prompt.length > 0 ? prompt : [textBlock(GO_ON)], letters);
    } catch (error) {
      if (exchange.hasAnswered) this.#preface = [];
      // One that cannot load is kept, or an interrupt would cost its whole conversation.
      if (!agent.canLoad) await record.heard(exchange.unconfirmed);
      else if (signal.aborted && exchange.isInDoubt) await this.close();
      throw error;
    } finally {
      this.#exchange = undefined;
      over.abort();
      await calls.settled();
    }
    await record.said({ endsTurn: this.#preface.length === 0 });
  }

  async #ready(signal: AbortSignal): Promise<Agent> {
    const { record, start } = this.parts;
    const settings = this.seat.settings();
    let agent = this.#agent;
    // The log knows of no conversation once the member is to begin a new one.
    const isCurrent = !agent?.hasEnded && agent?.conversation === record.conversationId;
    if (!agent || !isCurrent) {
      await this.close();
      this.#settings = '';
      agent = this.#agent = await start((update) => this.#exchange?.hear(update), signal);
    }
    const started = agent;
    const listener = addAbortListener(signal, () => void started.end(signal.reason));
    try {
      if (!agent.conversation) await this.#open(agent);
      if (this.#settings !== JSON.stringify(settings)) await agent.configure(settings);
      this.#settings = JSON.stringify(settings);
    } finally {
      listener[Symbol.dispose]();
    }
    return agent;
  }

  async #open(agent: Agent): Promise<void> {
    const { seat } = this;
    const { record, prompt } = this.parts;
    await agent.initialize();
    // Also after a load, as the program may have summarised it away.
    if (!agent.hasPrompt) this.#preface = [...new Set([prompt, ...this.#preface])];
    const earlier = record.conversationId;
    if (earlier && agent.canLoad) {
      try {
        const marks = await agent.load(earlier);
        await record.heard((await record.unheard()).filter((one) => marks.has(markOf(one))));
        return;
      } catch (error) {
        if (!(error instanceof RequestError) || (await agent.unavailable(error))) throw error;
      }
    }
    await agent.begin(`${seat.name} in Kumiki`);
    await record.begin(agent.conversation);
    if (earlier) {
      this.#preface = [...new Set([...this.#preface, conversationLost(seat.briefing())])];
    }
  }
}
