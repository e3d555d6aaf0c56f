import { messageOf } from '../../../shared/errors';
import { LEAD } from '../../../shared/names';
import { type Session, QUIT } from '../../engines/engine';
import type { MemberLog } from '../../store/member-log';
import type { Background } from '../background';
import type { Changes } from '../changes';
import type { LiveConfig } from '../live-config';
import type { Requests } from '../requests/requests';
import type { ShownStatus } from '../statuses';
import type { Board } from '../tasks/board';
import type { Assignment } from './assignment';
import type { Inbox } from './inbox';
import { nextStep, type ChoosingPhase, type Facts, type Phase } from './next-step';
import { promptIdOf } from './context/prompts';
import type { StopState } from './stop-state';

/** Why a turn is being cut short. */
const CUT = { interrupt: new Error('Interrupted.'), lostTask: new Error('Its task was taken.') };

/** What its steps consult and do. */
interface Steps {
  config: LiveConfig;
  board: Board;
  requests: Requests;
  background: Background;
  changes: Changes;
  status: ShownStatus;
  /** The turn in which the lead spawned it is not over. */
  isLeadPlanning: () => boolean;
  openSession: () => Promise<Session>;
  afterTurn: () => Promise<void>;
  windDown: (signal: AbortSignal) => Promise<void>;
}

/**
 * A member of a running team. Anything that might concern it pokes it; it then takes the steps that
 * `nextStep` chooses, one at a time, until the files give it nothing to do.
 */
export class LiveMember {
  /** Set until the turn is done and the tasks that it made are released. */
  turnBeganAt: number | undefined;
  #phase: Phase = 'idle';
  /** It takes no step while there is any of these. */
  readonly #holds = new Set<'unstarted' | 'lent' | 'closed'>(['unstarted']);
  #session: Session | undefined;
  #driving: Promise<void> | undefined;
  #due = false;
  #turn = new AbortController();
  #owesTurn: boolean;
  #owesWindDown = false;

  constructor(
    readonly name: string,
    readonly log: MemberLog,
    readonly inbox: Inbox,
    readonly assignment: Assignment,
    readonly stopState: StopState,
    private readonly steps: Steps,
  ) {
    // A teammate that was stopped because its task went away has nothing to go back to.
    const isOver = log.wasInterrupted && name !== LEAD && !assignment.toldTaskId;
    this.#owesTurn = log.owesReply && !isOver;
    if (this.#owesTurn) this.turnBeganAt = 0;
  }

  get phase(): Phase {
    return this.#phase;
  }

  get inTurn(): boolean {
    return this.#phase === 'inTurn' || this.#phase === 'parked';
  }

  /** An engine that cannot start fails this member alone, at its first turn, where it is tried again. */
  async connect(): Promise<void> {
    this.#session = await this.steps.openSession().catch(() => undefined);
  }

  /** `afterCrash`: its last turn may have ended without anyone being told. */
  start({ afterCrash }: { afterCrash: boolean }): void {
    this.#owesWindDown = afterCrash && !this.#owesTurn && this.log.turnId !== '';
    this.#holds.delete('unstarted');
    this.mailCame();
  }

  poke(): void {
    if (this.inTurn && this.assignment.lost) this.interrupt(CUT.lostTask);
    if (this.assignment.reworded && !this.#holds.has('closed')) {
      this.steps.background.track(this.assignment.tellOfRewording());
    }
    this.#due = true;
    if (this.#holds.size === 0) this.#driving ??= this.#drive();
  }

  /** Routes it at once: it may be the answer that a call of this very member waits for. */
  mailCame(): void {
    this.inbox.invalidate();
    if (!this.#holds.has('closed')) this.steps.background.track(this.inbox.read());
    this.poke();
  }

  interrupt(reason: unknown = CUT.interrupt): void {
    if (this.inTurn) this.#turn.abort(reason);
  }

  retry(): void {
    this.#owesTurn = true;
    this.stopState.forgetFailures();
    this.poke();
  }

  /** Ends its turn for a reason that only the user should overrule. */
  stopAsFailed(reason: string): void {
    this.stopState.failForGood(reason);
    this.interrupt();
  }

  /** Waits, in a turn, for `condition`. False if it was unparked first. */
  async park(condition: () => boolean, signal: AbortSignal): Promise<boolean> {
    this.#phase = 'parked';
    const waiting = this.steps.changes.until(() => this.#phase !== 'parked' || condition(), signal);
    this.steps.changes.changed();
    await waiting.finally(() => this.unpark());
    return condition();
  }

  /** For when the rest of the team is idle, so that what it waits for can never come. */
  unpark(): void {
    if (this.#phase !== 'parked') return;
    this.#phase = 'inTurn';
    this.steps.changes.changed();
  }

  /** Stops its turn, and keeps it still while someone else uses its worktree. */
  async borrow<Result>(use: () => Promise<Result>): Promise<Result> {
    this.#holds.add('lent');
    this.interrupt(CUT.lostTask);
    await this.#driving;
    try {
      return await use();
    } finally {
      this.#holds.delete('lent');
      this.poke();
    }
  }

  /** Closes it for good. One that agreed to leave finishes the calls of its last reply. */
  async leave({ agreed }: { agreed: boolean }): Promise<void> {
    const { changes, background } = this.steps;
    if (agreed) await changes.until(() => this.#phase === 'idle', background.signal);
    await this.close(agreed ? QUIT : new Error('The user stopped this teammate.'));
  }

  async close(reason: unknown): Promise<void> {
    this.#holds.add('closed');
    this.#turn.abort(reason);
    await this.#driving;
    await this.#session?.close();
    await this.log.flush();
  }

  async #drive(): Promise<void> {
    this.#phase = 'woken';
    // The caller stores this promise before any step runs.
    await Promise.resolve();
    while (this.#due && this.#holds.size === 0) {
      this.#due = false;
      this.#turn = new AbortController();
      try {
        // An assignment that is still queued no longer stands.
        if (this.assignment.lost) this.inbox.invalidate();
        if (await this.#step('woken', this.#turn.signal)) this.#due = true;
      } catch (error) {
        if (!this.#turn.signal.aborted) this.#fail(messageOf(error), error);
      }
    }
    this.#driving = undefined;
    this.#phase = 'idle';
    this.steps.changes.changed();
  }

  /** Goes on from `phase`. True if there may be more to do. */
  async #step(
    phase: ChoosingPhase,
    signal: AbortSignal,
    hasWakingMail?: boolean,
  ): Promise<boolean> {
    const { assignment, stopState, steps } = this;
    this.#phase = phase;
    switch (nextStep(phase, this.#facts(hasWakingMail))) {
      case 'nothing':
        return false;
      case 'waitForStart':
        return this.#rest('Waits for Start');
      case 'readMail':
        return this.#step(phase, signal, await this.inbox.startsTurn(this.log, stopState));
      case 'settle':
        await assignment.settle();
        return this.#step('settled', signal);
      case 'stayStopped':
        await stopState.hold();
        return false;
      case 'takeUp':
        stopState.lift();
        await assignment.takeUp();
        // Its prompt must not go ahead of a task whose mail the watch has yet to report.
        if (assignment.toldTaskId && this.#hasUnreadPrompt) this.inbox.invalidate();
        return this.#step('briefed', signal);
      case 'windDown':
        this.#phase = 'windingDown';
        this.#owesWindDown = false;
        await steps.windDown(signal);
        stopState.report();
        return true;
      case 'takeTurn':
        await this.#takeTurn(signal);
        return true;
      case 'releaseHolds':
        await steps.board.releaseHolds();
        return this.#rest('Waiting for the team');
      case 'claim':
        return (await assignment.claim()) ? true : this.#step('unassigned', signal);
      case 'waitForPlan':
        return this.#rest('Waits for the lead’s plan');
      case 'rest': {
        const id = assignment.toldTaskId;
        return this.#rest(id ? `Stopped short of completing #${id}` : 'Ready for a task');
      }
    }
  }

  #facts(hasWakingMail: boolean | undefined): Facts {
    const { name, assignment } = this;
    const { config, background, requests } = this.steps;
    const member = config.member(name);
    return {
      isLead: name === LEAD,
      isOver: !member || background.halted !== undefined || requests.isLeaving(name),
      isDraft: !!config.current.draft,
      hasToldTask: assignment.toldTaskId !== undefined,
      hasLostTask: assignment.lost,
      stop: this.stopState.current?.why,
      owesTurn: this.#owesTurn,
      owesWindDown: this.#owesWindDown,
      hasUnreadPrompt: this.#hasUnreadPrompt,
      isLeadPlanning: this.steps.isLeadPlanning(),
      isPaused: !!config.current.paused,
      hasWakingMail,
    };
  }

  get #hasUnreadPrompt(): boolean {
    const member = this.steps.config.member(this.name);
    const id = member && promptIdOf(member);
    return id !== undefined && !this.log.hasSeen(id);
  }

  #rest(detail: string): false {
    this.steps.status.set({ state: 'idle', detail });
    return false;
  }

  async #takeTurn(signal: AbortSignal): Promise<void> {
    const { stopState, steps } = this;
    this.#session ??= await steps.openSession();
    this.turnBeganAt ??= Date.now();
    const task = this.assignment.toldTask;
    const before = this.log.turnId;
    this.#owesTurn = false;
    steps.status.set({ state: 'working', detail: task && (task.activeForm ?? task.subject) });
    this.#phase = 'inTurn';
    if (this.assignment.lost) this.interrupt(CUT.lostTask);
    const end = await this.#session.runTurn(signal).finally(() => (this.#phase = 'windingDown'));
    await steps.afterTurn();

    if (stopState.failure !== undefined) {
      stopState.report();
    } else if (end.kind === 'failed') {
      this.#fail(end.reason, end.error);
    } else if (end.kind === 'done') {
      stopState.forgetFailures();
      this.#owesWindDown = this.log.turnId !== before;
      if (this.name === LEAD) await steps.board.releaseHolds();
      this.turnBeganAt = undefined;
      if (this.name === LEAD) steps.changes.poke();
    } else if (signal.reason === CUT.interrupt) {
      await stopState.interrupt();
    }
  }

  #fail(reason: string, error: unknown): void {
    this.#owesTurn = false;
    this.stopState.fail(reason, error);
  }
}
