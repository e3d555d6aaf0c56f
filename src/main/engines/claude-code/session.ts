import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { OutsideEngine } from '../../../shared/agent/engines';
import { KumikiError } from '../../../shared/errors';
import type { EngineTeam, Unavailability } from '../engine';
import type { OnCall } from '../outside/calls';
import { conversationLost } from '../outside/messages';
import type { OutsideMember, ProgramSession } from '../outside/outside-engine';
import { launch, type Launched } from './launch';
import { storedLines } from './transcript';
import { ClaudeCodeTurn, type TurnOutcome } from './turn';
import { UsageTotals } from './usage';

interface Running extends Launched {
  usage: UsageTotals;
  /** What it was started with. It is started again if that changes. */
  terms: object;
}

/** One member's conversation. Its program is started when there is first something to ask. */
export class ClaudeCodeSession implements ProgramSession {
  #running: Running | undefined;
  /** Kumiki's own words, to come before the next letters. */
  readonly #notes: string[] = [];
  #wasSignedOut = false;

  constructor(
    private readonly program: OutsideEngine,
    private readonly team: Pick<EngineTeam, 'env' | 'sandbox' | 'claudeHome'>,
    private readonly member: OutsideMember,
  ) {}

  readonly onCall: OnCall = (name, input) => this.member.calls.call(name, input);

  async ask(signal: AbortSignal): Promise<Unavailability | undefined> {
    const { member } = this;
    const running = await this.#start(signal);
    const run = (during: AbortSignal): Promise<TurnOutcome> =>
      new ClaudeCodeTurn(member, running, this.#notes, during).run();
    // Each try would leave a line in its conversation.
    const isStillOut = this.#wasSignedOut && !running.hasLogin;
    const outcome = isStillOut
      ? { why: 'signed-out' as const }
      : await member.calls.during(signal, run);

    this.#wasSignedOut = 'why' in outcome && outcome.why === 'signed-out';
    // The next process finds a new login.
    if (this.#wasSignedOut) await this.stop();
    if ('why' in outcome) return outcome;
    await member.record.said({ endsTurn: true, lastWord: outcome.lastWord });
    return undefined;
  }

  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.channel.close();
    this.member.record.programEnded();
  }

  async #start(signal: AbortSignal): Promise<Running> {
    const { seat, record } = this.member;
    const terms = (): object => ({ ...seat.settings(), id: record.conversationId });
    if (this.#running?.channel.isOpen && isDeepStrictEqual(this.#running.terms, terms())) {
      return this.#running;
    }
    await this.stop();
    const launchIn = (id: string, isNew: boolean): Promise<Launched | undefined> =>
      launch(this.program, this.team, this.member, { id, isNew }, signal);
    const id = record.conversationId;
    const resumed = id === undefined ? undefined : await launchIn(id, false);
    const newId = randomUUID();
    const launched = resumed ?? (await launchIn(newId, true));
    if (!launched) throw new KumikiError('refused', 'Claude Code could not begin a conversation.');

    const usage = new UsageTotals(launched, seat.report);
    const running = (this.#running = { ...launched, usage, terms: {} });
    if (id && resumed) {
      await usage.skipEarlier();
      await record.recheck((uuids) => storedLines(this.team.claudeHome, id, uuids));
    } else {
      await record.begin(newId);
      if (id) this.#notes.push(conversationLost(seat.briefing()));
    }
    running.terms = terms();
    return running;
  }
}
