import { messageOf } from '../../../shared/errors';
import { fileKey, LEAD, USER } from '../../../shared/names';
import type { Member } from '../../../shared/team';
import type { Session } from '../../engines/engine';
import { MemberLog } from '../../store/member-log';
import type { Run } from '../run/run';
import { Assignment } from './assignment';
import { openSession, promptOf } from '../run/open-session';
import { teamToolsFor } from './tools';
import { Inbox } from './inbox';
import type { ShownStatus } from '../statuses';
import { StopState } from './stop-state';
import { windDown } from './wind-down';

/** Why a turn is being cut short. */
const CUT = { interrupt: new Error('Interrupted.'), lostTask: new Error('Its task was taken.') };

/**
 * A member of a running team. Anything that might concern it pokes it; it then takes steps, one at
 * a time, until the files give it nothing to do. While idle it holds no timer and makes no call.
 */
export class LiveMember {
  readonly key: string;
  readonly assignment: Assignment;
  readonly status: ShownStatus;
  readonly stopState: StopState;
  /** What it has told peers since it was last idle. */
  readonly peerMessages: string[] = [];
  inTurn = false;
  /** Set while it waits for something that the rest of the team must do. Calling it ends the wait. */
  unpark: (() => void) | undefined;

  #steps: Promise<void> | undefined;
  #due = false;
  #suspended = true;
  #closed = false;
  #turn = new AbortController();
  #retry: boolean;
  #windingDown = false;

  private constructor(
    private readonly run: Run,
    readonly name: string,
    private readonly log: MemberLog,
    private readonly session: Session,
    readonly inbox: Inbox,
  ) {
    this.key = fileKey(name);
    this.assignment = new Assignment(run, name, log);
    this.status = run.statuses.add(name, () => this.assignment.toldTaskId);
    this.stopState = new StopState(run, this);
    this.assignment.recall();
    // A teammate that was stopped because its task went away has nothing to go back to.
    const isOver = log.wasInterrupted && name !== LEAD && !this.assignment.toldTaskId;
    this.#retry = log.owesReply && !isOver;
  }

  static async open(run: Run, member: Member): Promise<LiveMember> {
    const inbox = new Inbox(run, member.name);
    const log = await MemberLog.open(run.store.transcriptPath(member.name));
    const session = await openSession(run, member, { log, inbox }, teamToolsFor(run, member.name));
    return new LiveMember(run, member.name, log, session, inbox);
  }

  get busy(): boolean {
    return this.#steps !== undefined;
  }

  get owesReply(): boolean {
    return this.log.owesReply;
  }

  get lastText(): string {
    return this.log.lastText;
  }

  get turnId(): string {
    return this.log.turnId;
  }

  hasSeen(letterId: string): boolean {
    return this.log.hasSeen(letterId);
  }

  /** `afterCrash`: its last turn may have ended without anyone being told. */
  start({ afterCrash }: { afterCrash: boolean }): void {
    this.#windingDown = afterCrash && !this.#retry && this.turnId !== '';
    this.#suspended = false;
    this.mailCame();
  }

  poke(): void {
    if (this.inTurn && this.assignment.lost) this.interrupt(CUT.lostTask);
    if (this.assignment.reworded && !this.#closed)
      this.run.track(this.assignment.tellOfRewording());
    this.#due = true;
    if (!this.#suspended && !this.#closed) this.#steps ??= this.#drive();
  }

  /** Routes it at once: it may be the answer that a call of this very member waits for. */
  mailCame(): void {
    this.inbox.invalidate();
    if (!this.#closed) this.run.track(this.inbox.read());
    this.poke();
  }

  interrupt(reason: unknown = CUT.interrupt): void {
    if (this.inTurn) this.#turn.abort(reason);
  }

  retry(): void {
    this.#retry = true;
    this.stopState.forgetFailures();
    this.poke();
  }

  /** Ends its turn for a reason that only the user should overrule. */
  stopAsFailed(reason: string): void {
    this.stopState.failForGood(reason);
    this.interrupt();
  }

  /** Waits for `condition`. False if the team went idle first, so that it can never come true. */
  async park(condition: () => boolean, signal: AbortSignal): Promise<boolean> {
    let hopeless = false;
    this.unpark = () => {
      hopeless = true;
      this.unpark = undefined;
      this.run.changed();
    };
    const waiting = this.run.until(() => hopeless || condition(), signal);
    this.run.changed();
    await waiting.finally(() => (this.unpark = undefined));
    return condition();
  }

  /** Stops its turn, and keeps it still while someone else uses its worktree. */
  async borrow<Result>(use: () => Promise<Result>): Promise<Result> {
    this.#suspended = true;
    this.interrupt(CUT.lostTask);
    await this.#steps;
    try {
      return await use();
    } finally {
      this.#suspended = false;
      this.poke();
    }
  }

  async close(reason: unknown): Promise<void> {
    this.#closed = true;
    this.#turn.abort(reason);
    await this.#steps;
    await this.session.close();
    await this.log.flush();
  }

  async #drive(): Promise<void> {
    // The caller stores this promise before any step runs.
    await Promise.resolve();
    while (this.#due && !this.#suspended && !this.#closed) {
      this.#due = false;
      this.#turn = new AbortController();
      try {
        if (await this.#step(this.#turn.signal)) this.#due = true;
      } catch (error) {
        if (!this.#turn.signal.aborted) this.#fail(messageOf(error), error);
      }
    }
    this.#steps = undefined;
    this.run.changed();
  }

  /** True if there may be more to do. */
  async #step(signal: AbortSignal): Promise<boolean> {
    const { run, name } = this;
    const member = run.member(name);
    if (!member || run.halted || run.requests.isLeaving(name)) return false;
    if (run.config.draft && name !== LEAD) return this.#rest('Waits for Start');

    if (this.assignment.lost) {
      // An assignment that is still queued no longer stands.
      this.inbox.invalidate();
      // A turn that a crash cut off ends here, with no call, as it would have in a live run.
      if (this.#retry) return this.#takeTurn(signal);
    }
    await this.assignment.settle();
    if (await this.#staysStopped()) {
      await this.stopState.hold();
      return false;
    }
    this.stopState.lift();
    await this.assignment.takeUp();

    if (this.#windingDown) return this.#windDown(signal);
    const prompt = promptOf(run, member);
    if (this.#retry || (prompt && !this.hasSeen(prompt.id)) || (await this.#hasWakingMail())) {
      return this.#takeTurn(signal);
    }
    if (name === LEAD) await run.board.releaseHolds();
    else if (this.#isFree && (await run.scheduler.claim(member))) return true;
    return this.#rest(name === LEAD ? 'Waiting for the team' : this.#idleDetail);
  }

  /** An interrupt holds its task, or the lead's plan, for the user. With neither it is just idle. */
  async #staysStopped(): Promise<boolean> {
    if (!this.stopState.current || this.#retry) return false;
    if (this.stopState.interrupted && this.name !== LEAD && !this.assignment.toldTaskId)
      return false;
    return !(await this.#hasWakingMail());
  }

  get #isFree(): boolean {
    return !this.run.config.paused && this.run.board.runningFor(this.name).length === 0;
  }

  get #idleDetail(): string {
    const taskId = this.assignment.toldTaskId;
    return taskId ? `Stopped short of completing #${taskId}` : 'Ready for a task';
  }

  #rest(detail: string): false {
    this.status.set({ state: 'idle', detail });
    return false;
  }

  async #takeTurn(signal: AbortSignal): Promise<true> {
    const task = this.assignment.toldTask;
    const before = this.turnId;
    this.#retry = false;
    this.status.set({ state: 'working', detail: task && (task.activeForm ?? task.subject) });
    const end = await this.#interruptibly(() => this.session.runTurn(signal));
    await this.run.worktree(this.name).endScratch();

    if (this.stopState.failure !== undefined) {
      this.stopState.report();
    } else if (end.kind === 'failed') {
      this.#fail(end.reason, end.error);
    } else if (end.kind === 'done') {
      this.stopState.forgetFailures();
      this.#windingDown = this.turnId !== before;
      if (this.name === LEAD) await this.run.board.releaseHolds().then(() => this.run.poke());
    } else if (signal.reason === CUT.interrupt) {
      await this.stopState.interrupt();
    }
    return true;
  }

  async #windDown(signal: AbortSignal): Promise<true> {
    this.#windingDown = false;
    await windDown(this.run, this, signal);
    this.stopState.report();
    return true;
  }

  async #interruptibly<Result>(act: () => Promise<Result>): Promise<Result> {
    this.inTurn = true;
    if (this.assignment.lost) this.interrupt(CUT.lostTask);
    try {
      return await act();
    } finally {
      this.inTurn = false;
    }
  }

  #fail(reason: string, error: unknown): void {
    this.#retry = false;
    this.stopState.fail(reason, error);
  }

  async #hasWakingMail(): Promise<boolean> {
    const letters = await this.inbox.read();
    // These reached the transcript just before a crash.
    const seen = letters.filter(({ letter }) => this.hasSeen(letter.id));
    if (seen.length > 0) await this.inbox.acknowledge(seen.map(({ letter }) => letter.id));
    const { onlyUserWakes } = this.stopState;
    return letters.some(
      ({ letter, wakes }) =>
        wakes && !this.hasSeen(letter.id) && (!onlyUserWakes || letter.from === USER),
    );
  }
}
