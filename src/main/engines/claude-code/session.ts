import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { OutsideEngine } from '../../../shared/agent/engines';
import { KumikiError } from '../../../shared/errors';
import type { Tool } from '../builtin/types';
import type { EngineTeam, Seat, TurnEnd } from '../engine';
import { type Caller, ServedCalls } from '../outside/calls';
import { conversationLost, fromKumiki } from '../outside/messages';
import { MemberRecord } from '../outside/record';
import { serveTools, type ToolServer } from '../outside/tool-server';
import { launch, type Launched } from './launch';
import { OwnCalls } from './own-calls';
import { storedLines } from './transcript';
import { type Outcome, Turn } from './turn';
import { UsageTotals } from './usage';

const COMPACTED =
  'Your conversation has been summarised. This is how things stand; it needs no answer.';

const NO_TURN: Caller = () => Promise.reject(new Error('No turn is under way.'));

interface Running extends Launched {
  server: ToolServer;
  usage: UsageTotals;
  /** What it was started with. It is started again if that changes. */
  terms: object;
}

/** One member's conversation. Its program is started when there is first something to ask. */
export class ClaudeCodeSession {
  readonly #record: MemberRecord;
  readonly #served: ServedCalls;
  #running: Running | undefined;
  #call = NO_TURN;
  /** Kumiki's own words, to come before the next letters. */
  readonly #notes: string[] = [];
  #wasSignedOut = false;

  constructor(
    private readonly program: OutsideEngine,
    private readonly team: Pick<EngineTeam, 'env' | 'sandbox' | 'claudeHome'>,
    private readonly seat: Seat,
    private readonly setup: { instructions: string; tools: Tool[] },
  ) {
    this.#record = new MemberRecord(program.name, seat, team.sandbox.mask);
    this.#served = new ServedCalls(setup.tools, seat, this.#record, team.sandbox.mask);
  }

  runTurn(signal: AbortSignal): Promise<TurnEnd> {
    const { seat } = this;
    return this.#record.runTurn(signal, async () => {
      await this.#record.unheard();
      while (seat.log.owesReply) {
        await seat.maySpend(signal);
        const outcome = await this.#ask(signal);
        this.#wasSignedOut = outcome.kind === 'unavailable' && outcome.why === 'signed-out';
        if (outcome.kind === 'done') {
          await this.#record.said({ endsTurn: true, lastWord: outcome.lastWord });
        } else {
          // The next process finds a new login.
          if (this.#wasSignedOut) await this.stop();
          seat.report({ type: 'unavailable', why: outcome.why, resetsAt: outcome.resetsAt });
        }
      }
    });
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.channel.close();
    await running?.server.close();
    this.#record.programEnded();
  }

  async #ask(signal: AbortSignal): Promise<Outcome> {
    const { seat, team, setup } = this;
    const { channel, usage, hasLogin } = await this.#start(signal);
    // Each try would leave a line in its conversation.
    if (this.#wasSignedOut && !hasLogin) return { kind: 'unavailable', why: 'signed-out' };

    const record = this.#record;
    const served = this.#served;
    const own = new OwnCalls(seat, record, team.sandbox.mask);
    const takeNotes = (): string[] => this.#notes.splice(0);
    const onCompaction = (): void => {
      this.#notes.push(fromKumiki(`${COMPACTED}\n\n${seat.briefing()}`));
      for (const tool of setup.tools) tool.onCompaction?.();
    };
    const over = new AbortController();
    const during = AbortSignal.any([signal, over.signal]);
    this.#call = served.callerFor(during, over);
    try {
      const parts = { channel, usage, seat, record, served, own, takeNotes, onCompaction };
      return await new Turn(parts, during).run();
    } finally {
      this.#call = NO_TURN;
      over.abort();
      await served.settled();
    }
  }

  async #start(signal: AbortSignal): Promise<Running> {
    const record = this.#record;
    const terms = (): object => ({ ...this.seat.settings(), id: record.conversationId });
    if (this.#running?.channel.isOpen && isDeepStrictEqual(this.#running.terms, terms())) {
      return this.#running;
    }
    await this.stop();
    const server = await serveTools(this.setup.tools, (name, input) => this.#call(name, input));
    try {
      const id = record.conversationId;
      const resumed = id === undefined ? undefined : await this.#launch(server, id, signal);
      const newId = randomUUID();
      const launched = resumed ?? (await this.#launch(server, newId, signal));
      if (!launched) {
        throw new KumikiError('refused', 'Claude Code could not begin a conversation.');
      }
      const usage = new UsageTotals(launched, this.seat.report);
      const running = (this.#running = { ...launched, server, usage, terms: {} });
      if (id && resumed) {
        await usage.skipEarlier();
        await record.recheck((uuids) => storedLines(this.team.claudeHome, id, uuids));
      } else {
        await record.begin(newId);
        if (id) this.#notes.push(conversationLost(this.seat.briefing()));
      }
      running.terms = terms();
      return running;
    } catch (error) {
      await server.close();
      throw error;
    }
  }

  async #launch(server: ToolServer, id: string, signal: AbortSignal): ReturnType<typeof launch> {
    const { seat, setup } = this;
    const options = {
      ...seat.settings(),
      cwd: await seat.openWorktree(),
      conversation: { id, isNew: id !== this.#record.conversationId },
      instructions: setup.instructions,
      tools: setup.tools.map(({ definition }) => definition.name),
      server,
    };
    return launch(this.program, this.team, options, signal);
  }
}
