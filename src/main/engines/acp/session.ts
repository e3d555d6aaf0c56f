import { addAbortListener } from 'node:events';
import { RequestError } from '@agentclientprotocol/sdk';
import { KumikiError } from '../../../shared/errors';
import type { Unavailability } from '../engine';
import { blocksOf, conversationLost, GO_ON, textBlock } from '../outside/messages';
import type { ProgramSession } from '../outside/outside-engine';
import type { CallResult } from '../outside/record';
import { type AcpAgent, type AcpAgentOptions, reasonOf } from './agent';
import { type AcpMember, Exchange, NO_TURN } from './exchange';
import { markOf } from './prompt';

/**
 * One member's turns on an ACP program. The program starts with the first, and again whenever its
 * state is in doubt: the conversation that it then loads shows which letters it has.
 */
export class AcpSession implements ProgramSession {
  #agent: AcpAgent | undefined;
  /** The model and effort that the program was given. */
  #settings = '';
  #exchange: Exchange | undefined;
  /** To come before the letters of the next prompt. */
  #preface: string[] = [];

  constructor(
    private readonly member: AcpMember,
    private readonly start: (
      onUpdate: AcpAgentOptions['onUpdate'],
      signal: AbortSignal,
    ) => Promise<AcpAgent>,
  ) {}

  onCall(name: string, input: unknown): Promise<CallResult> {
    return this.#exchange?.answer(name, input) ?? Promise.resolve(NO_TURN);
  }

  async stop(): Promise<void> {
    await this.#agent?.end();
    this.#agent = undefined;
    this.member.record.programEnded();
  }

  async ask(signal: AbortSignal): Promise<Unavailability | undefined> {
    try {
      await this.#prompt(await this.#ready(signal), signal);
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      const unavailable = await this.#agent?.unavailable(error);
      // Only a new process reads a new login.
      await this.stop();
      if (error instanceof KumikiError) throw error;
      if (unavailable) return unavailable;
      const message = `${this.member.title} failed: ${reasonOf(error)}`;
      throw new KumikiError('model', message, { cause: error });
    }
  }

  async #prompt(agent: AcpAgent, signal: AbortSignal): Promise<void> {
    const { record, calls } = this.member;
    const letters = await record.unheard();
    const prompt = [
      ...this.#preface.map(textBlock),
      ...(await blocksOf(letters, agent.takesImages)),
      ...letters.map(markOf).map(textBlock),
    ];
    signal.throwIfAborted();

    await calls.during(signal, async (during) => {
      const exchange = (this.#exchange = new Exchange(agent, this.member, during));
      try {
        this.#preface = await exchange.run(
          prompt.length > 0 ? prompt : [textBlock(GO_ON)],
          letters,
        );
      } catch (error) {
        if (exchange.hasAnswered) this.#preface = [];
        // One that cannot load is kept, or an interrupt would cost its whole conversation.
        if (!agent.canLoad) await record.heard(exchange.unconfirmed);
        else if (signal.aborted && exchange.isInDoubt) await this.stop();
        throw error;
      } finally {
        this.#exchange = undefined;
      }
    });
    await record.said({ endsTurn: this.#preface.length === 0 });
  }

  async #ready(signal: AbortSignal): Promise<AcpAgent> {
    const { seat, record } = this.member;
    const settings = seat.settings();
    let agent = this.#agent;
    // The log knows of no conversation once the member is to begin a new one.
    const isCurrent = !agent?.hasEnded && agent?.conversation === record.conversationId;
    if (!agent || !isCurrent) {
      await this.stop();
      this.#settings = '';
      agent = this.#agent = await this.start((update) => this.#exchange?.hear(update), signal);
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

  async #open(agent: AcpAgent): Promise<void> {
    const { seat, record, prompt } = this.member;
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
