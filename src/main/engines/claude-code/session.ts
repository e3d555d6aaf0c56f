import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { OutsideEngine } from '../../../shared/agent/engines';
import { KumikiError } from '../../../shared/errors';
import type { Letter } from '../../../shared/messages/letter';
import { SYSTEM } from '../../../shared/names';
import { envelope } from '../builtin/envelope';
import type { Tool } from '../builtin/types';
import type { EngineTeam, Seat, TurnEnd } from '../engine';
import { ServedCalls } from '../outside/calls';
import { MemberRecord } from '../outside/record';
import { serveTools, type ToolServer } from '../outside/tool-server';
import { launch, type Launched } from './launch';
import { OwnCalls } from './own-calls';
import { type Outcome, Turn } from './turn';
import { UsageTotals } from './usage';

const GO_ON =
  'Your turn was cut short. Go on from where you were. A call that has no result may have done all, some or none of its work: check before you repeat it.';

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
  /** Of the turn that is under way. No call is taken between turns. */
  #signal = AbortSignal.abort();
  #needsBriefing = false;
  #wasSignedOut = false;

  constructor(
    private readonly program: OutsideEngine,
    private readonly team: Pick<EngineTeam, 'env' | 'sandbox'>,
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
    const letters = await record.unheard();
    let isFirst = true;
    const over = new AbortController();
    this.#signal = AbortSignal.any([signal, over.signal]);
    const turn = new Turn(
      {
        channel,
        usage,
        seat,
        record,
        served: this.#served,
        own: new OwnCalls(seat, record, team.sandbox.mask),
        compose: (fresh) => {
          const goesOn = isFirst && fresh.length === 0;
          isFirst = false;
          return this.#compose(fresh, goesOn);
        },
        onCompaction: () => {
          this.#needsBriefing = true;
          for (const tool of setup.tools) tool.onCompaction?.();
        },
      },
      this.#signal,
    );
    try {
      return await turn.run(letters);
    } finally {
      over.abort();
      await this.#served.settled();
    }
  }

  async #compose(letters: Letter[], goesOn: boolean): Promise<object[]> {
    const notes = [this.#needsBriefing && this.seat.briefing(), goesOn && GO_ON];
    this.#needsBriefing = false;
    const own = notes.flatMap((text) => (text ? { from: SYSTEM, text } : []));
    return (await Promise.all([...letters, ...own].map(blocksOf))).flat();
  }

  async #start(signal: AbortSignal): Promise<Running> {
    const record = this.#record;
    const terms = (): object => ({ ...this.seat.settings(), id: record.conversationId });
    if (this.#running?.channel.isOpen && isDeepStrictEqual(this.#running.terms, terms())) {
      return this.#running;
    }
    await this.stop();
    const server = await serveTools(this.setup.tools, ({ name, input }, hungUp) =>
      this.#served.call(name, input, AbortSignal.any([this.#signal, hungUp])),
    );
    try {
      const id = record.conversationId;
      const resumed = id === undefined ? undefined : await this.#launch(server, id, signal);
      const newId = randomUUID();
      const launched = resumed ?? (await this.#launch(server, newId, signal));
      if (!launched)
        throw new KumikiError('refused', 'Claude Code could not begin a conversation.');
      const usage = new UsageTotals(launched, this.seat.report);
      const running = (this.#running = { ...launched, server, usage, terms: {} });
      if (resumed) await usage.skipEarlier();
      else await record.begin(newId);
      // It is given all of its old mail again, of which some is long dealt with.
      if (!resumed && id !== undefined) this.#needsBriefing = true;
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

async function blocksOf(letter: Omit<Letter, 'id'>): Promise<object[]> {
  const text = { type: 'text', text: envelope(letter) };
  const { image } = letter;
  // The text names the file, so one that is gone is found out.
  const data = image && (await readFile(image.path, 'base64').catch(() => undefined));
  if (!image || !data) return [text];
  return [text, { type: 'image', source: { type: 'base64', media_type: image.mediaType, data } }];
}
