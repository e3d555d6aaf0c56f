import { randomUUID } from 'node:crypto';
import { KumikiError, messageOf } from '../../../shared/errors';
import { fileKey, LEAD } from '../../../shared/names';
import type { Member, Outcome } from '../../../shared/team';
import { watchAll } from '../../store/watch';
import { isAtWork, WakeLock } from './keep-awake';
import { AgentlessOrders } from './agentless-orders';
import type { Order } from './orders';
import { serveRun } from './socket';
import { USER_STOP } from './stop';
import { concludeRun } from './outcome';
import { takeEffect } from './wiring/effects';
import { teammatesOf } from '../roster';
import type { LeasedTeam } from './wiring/leased-team';
import { Scheduler } from '../tasks/scheduler';
import { wakeLead } from './wake-lead';
import { openMember } from './wiring/member';
import type { LiveMember } from '../member/member';

/** One run of a team: it starts the members, and decides when the run is over. */
export class Supervisor {
  readonly done: Promise<Outcome>;
  /** It will take no more work. */
  ending = false;

  readonly #members = new Map<string, LiveMember>();
  readonly #scheduler: Scheduler;
  readonly #agentless: AgentlessOrders;
  readonly #opening = new Set<string>();
  readonly #wakeLock: WakeLock;
  #end: () => void = () => undefined;
  /** The files were read afresh after the last turn ended. */
  #confirmed = false;
  #reviewDue = false;

  private constructor(private readonly team: LeasedTeam) {
    this.#scheduler = new Scheduler(team.store.tasks, team.board, team.config, team.changes, {
      holderOf: (id) => team.worktrees.holderOf(id)?.name,
      isLeadInTurn: () => this.#members.get(LEAD)?.inTurn ?? false,
      verifyLanded: () => team.landing.landedWork.verify(),
    });
    this.#agentless = new AgentlessOrders(team, this.#members);
    this.#wakeLock = new WakeLock(team.host.keepAwake);
    this.done = new Promise<void>((resolve) => (this.#end = resolve)).then(() =>
      concludeRun(team, this.#members),
    );
  }

  static async start(
    team: LeasedTeam,
    { afterCrash }: { afterCrash: boolean },
  ): Promise<Supervisor> {
    const supervisor = new Supervisor(team);
    try {
      await supervisor.#begin(afterCrash);
    } catch (error) {
      team.background.halt({ status: 'failed', reason: messageOf(error), error });
      supervisor.#finish();
      await supervisor.done;
      throw error;
    }
    return supervisor;
  }

  /** Resolves once the model has answered, and throws the reason if the run ends before that. */
  async firstAnswer(): Promise<void> {
    const { changes, account, outages, background } = this.team;
    const stopState = this.#members.get(LEAD)?.stopState;
    // A lead that is signed out says so, and goes on by itself.
    const isUnderWay = (): boolean => account.answered || outages.has(LEAD);
    await changes
      .until(() => isUnderWay() || stopState?.current !== undefined, background.signal)
      .catch(() => undefined);
    if (isUnderWay()) return;
    const stop = stopState?.current;
    if (stop?.why === 'interrupt' || background.halted?.status === 'stopped') return;
    if (stop) background.halt({ status: 'failed', reason: stop.reason, error: stop.error });
    const { reason = 'The run ended before the model answered.' } = await this.done;
    throw background.halted?.error instanceof KumikiError
      ? background.halted.error
      : new KumikiError('model', reason);
  }

  async obey(order: Order): Promise<void> {
    const { team } = this;
    switch (order.type) {
      case 'stop-run':
        return this.stop(USER_STOP.reason);
      case 'interrupt':
        return this.#members.get(order.member)?.interrupt();
      case 'retry':
        team.outages.end(order.member);
        return this.#members.get(order.member)?.retry();
      default:
        return this.#keepOpenFor(this.#agentless.obey(order));
    }
  }

  /** For when the key has changed. */
  retryAccount(): void {
    this.team.account.retry();
  }

  /** Resolves once the outcome is stored and the lease is free. */
  async stop(reason: string, resumes?: boolean): Promise<void> {
    this.team.background.halt({ status: 'stopped', reason, resumes });
    await this.done;
  }

  /** Its failure is its caller's, and does not end the run. */
  #keepOpenFor(work: Promise<void>): Promise<void> {
    this.team.background.track(work.catch(() => undefined));
    return work;
  }

  async #begin(afterCrash: boolean): Promise<void> {
    const { team } = this;
    await team.store.events.append({ type: 'run', at: Date.now(), phase: 'started' });
    await team.budget.start();
    team.setupTemplate.start();
    const { members, draft } = team.config.current;
    await Promise.all(members.map((member) => this.#open(member)));
    // Nothing is assigned until it is known which worktree holds which task.
    if (!draft) {
      await Promise.all(
        teammatesOf(team.config.current).map(({ name }) => this.#openWorktree(name)),
      );
    }
    if (!afterCrash) await this.#urgeOn();
    for (const { assignment } of this.#members.values()) await assignment.recallLost();
    const stop = await watchAll([
      serveRun(team, (order) => this.obey(order)),
      team.store.mail.watch((key) => {
        for (const [name, member] of this.#members) if (fileKey(name) === key) member.mailCame();
      }),
    ]);
    team.background.signal.addEventListener('abort', () => team.background.track(stop()));
    team.changes.onPoke(() => this.#members.forEach((member) => member.poke()));

    team.dispatcher.start((request, reply) =>
      takeEffect(team, request, reply, async (name, how) => {
        await this.#members.get(name)?.leave(how);
        this.#members.delete(name);
      }),
    );
    for (const member of this.#members.values()) member.start({ afterCrash });
    team.changes.onChange(() => this.#reviewSoon());
    team.changes.changed();
  }

  async #open(member: Member): Promise<LiveMember> {
    this.#opening.add(member.name);
    const live = await openMember(this.team, this.#scheduler, member, () =>
      this.#members.get(LEAD),
    );
    this.#members.set(member.name, live);
    return live;
  }

  /** A failure here comes up again at the member's first step that needs the worktree. */
  async #openWorktree(name: string): Promise<void> {
    const worktree = this.team.worktrees.of(name);
    await worktree.open().catch(() => undefined);
    this.team.background.track(worktree.warm(this.team.background.signal).catch(() => undefined));
  }

  /** A teammate that had given up on its task gets another go in a new run. */
  async #urgeOn(): Promise<void> {
    for (const { name, assignment, log } of this.#members.values()) {
      if (!assignment.toldTaskId || log.owesReply) continue;
      await this.team.mailer.tell(
        name,
        randomUUID(),
        `The run goes on, and task #${assignment.toldTaskId} is still yours. Complete it, or say what stops you.`,
      );
    }
  }

  #reviewSoon(): void {
    if (this.#reviewDue) return;
    this.#reviewDue = true;
    setImmediate(() => {
      this.#reviewDue = false;
      if (!this.ending) this.#review();
    });
  }

  #review(): void {
    const { background, config, statuses, requests } = this.team;
    if (background.halted) {
      this.#finish();
      return;
    }
    for (const member of config.current.members) {
      if (!this.#opening.has(member.name)) background.track(this.#join(member));
    }
    const { paused } = config.current;
    const members = [...this.#members.values()];
    const shown = members.flatMap(({ name }) => statuses.of(name) ?? []);
    this.#wakeLock.set(isAtWork({ members: shown, pending: requests.pending, paused }));
    if (shown.some(({ state }) => state === 'working')) this.#confirmed = false;
    if (background.busy || members.some(({ phase }) => phase !== 'idle' && phase !== 'parked')) {
      return;
    }
    if (paused || members.some(({ stopState }) => stopState.interrupted)) return;

    const parked = members.find(({ phase }) => phase === 'parked');
    const [orphan] = requests.orphans;
    if (parked) parked.unpark();
    else if (orphan) {
      background.track(requests.withdraw(orphan.id, 'Its sender no longer waits for it.'));
    } else if (requests.pending.length > requests.incidental.length) return;
    else if (this.#confirmed) this.#finish();
    else background.track(this.#confirm());
  }

  async #join(member: Member): Promise<void> {
    const live = await this.#open(member);
    if (this.team.background.signal.aborted) return;
    live.start({ afterCrash: false });
    if (!this.team.config.current.draft) await this.#openWorktree(member.name);
  }

  /** A watch may lag behind another process, so the last word is read from the files. */
  async #confirm(): Promise<void> {
    const { store, landing, board, config, mailer, account } = this.team;
    await Promise.all([store.tasks.list(), store.requests.list()]);
    await landing.landedWork.verify();
    this.#confirmed = !(await wakeLead(this.#members, board, config, mailer, account));
    for (const member of this.#members.values()) member.mailCame();
  }

  #finish(): void {
    this.ending = true;
    this.#wakeLock.release();
    this.#end();
  }
}
