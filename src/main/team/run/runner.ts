import { randomUUID } from 'node:crypto';
import { KumikiError, messageOf } from '../../../shared/errors';
import { LEAD } from '../../../shared/names';
import { isTakenOff, progressOf } from '../../../shared/task';
import type { Member, Outcome } from '../../../shared/team';
import { paragraphs } from '../../lib/text';
import { taskRefs } from '../tasks/board';
import { completedNews } from '../tasks/lead-news';
import { isAtWork, WakeLock } from './keep-awake';
import { obey } from './obey';
import { type Order, serveOrders } from './orders';
import type { OpenRun } from './open-run';
import { concludeRun } from './outcome';
import { takeEffect } from './effects';
import { teammatesOf, updateMember } from '../roster';
import type { Run } from './run';
import { mayTake } from '../tasks/scheduler';
import { stallReasons } from '../tasks/stalls';
import { openMember } from './open-member';
import type { LiveMember } from '../member/member';

/** One run of a team: it starts the members, and decides when the run is over. */
export class Runner {
  readonly run: Run;
  readonly done: Promise<Outcome>;
  /** It will take no more work. */
  ending = false;

  readonly #opening = new Set<string>();
  readonly #wakeLock: WakeLock;
  #end: () => void = () => undefined;
  /** The files were read afresh after the last turn ended. */
  #confirmed = false;
  #reviewDue = false;

  private constructor(opened: OpenRun) {
    this.run = opened.run;
    this.#wakeLock = new WakeLock(opened.run.context.host.keepAwake);
    this.done = new Promise<void>((resolve) => (this.#end = resolve)).then(() =>
      concludeRun(opened),
    );
  }

  static async start(opened: OpenRun, { afterCrash }: { afterCrash: boolean }): Promise<Runner> {
    const runner = new Runner(opened);
    try {
      await runner.#begin(afterCrash);
    } catch (error) {
      opened.run.halt({ status: 'failed', reason: messageOf(error), error });
      runner.#finish();
      await runner.done;
      throw error;
    }
    return runner;
  }

  /** Resolves once the model has answered, and throws the reason if the run ends before that. */
  async firstAnswer(): Promise<void> {
    const { run, done } = this;
    const stopState = run.members.get(LEAD)?.stopState;
    await run
      .until(() => run.account.answered || stopState?.current !== undefined, run.signal)
      .catch(() => undefined);
    if (run.account.answered) return;
    const stop = stopState?.current;
    if (stop?.why === 'interrupt' || run.halted?.status === 'stopped') return;
    if (stop) run.halt({ status: 'failed', reason: stop.reason, error: stop.error });
    const { reason = 'The run ended before the model answered.' } = await done;
    throw run.halted?.error instanceof KumikiError
      ? run.halted.error
      : new KumikiError('model', reason);
  }

  async obey(order: Order): Promise<void> {
    if (order.type === 'stop-run') return this.stop('You stopped the run.');
    const work = obey(this.run, order);
    this.run.track(work.catch(() => undefined));
    return work;
  }

  /** Resolves once the outcome is stored and the lease is free. */
  async stop(reason: string, resumes?: boolean): Promise<void> {
    this.run.halt({ status: 'stopped', reason, resumes });
    await this.done;
  }

  async #begin(afterCrash: boolean): Promise<void> {
    const { run } = this;
    await run.store.events.append({ type: 'run', at: Date.now(), phase: 'started' });
    await run.budget.start();
    const { members, draft } = run.config;
    await Promise.all(members.map((member) => this.#open(member)));
    // Nothing is assigned until it is known which worktree holds which task.
    if (!draft) {
      await Promise.all(teammatesOf(run.config).map(({ name }) => this.#openWorktree(name)));
    }
    if (!afterCrash) await this.#urgeOn();
    for (const { assignment } of run.members.values()) await assignment.recallLost();
    const stop = await serveOrders(run.store, run.background, run.context.startedAt, (order) =>
      this.obey(order),
    );
    run.signal.addEventListener('abort', () => run.track(stop()));

    run.dispatcher.start((request, reply) => takeEffect(run, request, reply));
    for (const member of run.members.values()) member.start({ afterCrash });
    run.onChange(() => this.#reviewSoon());
    run.changed();
  }

  async #open(member: Member): Promise<LiveMember> {
    this.#opening.add(member.name);
    const live = await openMember(this.run, member);
    this.run.members.set(member.name, live);
    return live;
  }

  /** A failure here comes up again at the member's first step that needs the worktree. */
  async #openWorktree(name: string): Promise<void> {
    const worktree = this.run.worktrees.of(name);
    await worktree.open().catch(() => undefined);
    this.run.track(worktree.warm(this.run.signal).catch(() => undefined));
  }

  /** A teammate that had given up on its task gets another go in a new run. */
  async #urgeOn(): Promise<void> {
    for (const { name, assignment, log } of this.run.members.values()) {
      if (!assignment.toldTaskId || log.owesReply) continue;
      await this.run.tell(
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
    const { run } = this;
    if (run.halted) {
      this.#finish();
      return;
    }
    for (const member of run.config.members) {
      if (!this.#opening.has(member.name)) run.track(this.#join(member));
    }
    const members = [...run.members.values()];
    const statuses = members.flatMap(({ name }) => run.statuses.of(name) ?? []);
    this.#wakeLock.set(
      isAtWork({ members: statuses, pending: run.requests.pending, paused: run.config.paused }),
    );
    if (statuses.some(({ state }) => state === 'working')) this.#confirmed = false;
    if (run.busy || members.some(({ phase }) => phase !== 'idle' && phase !== 'parked')) return;
    if (run.config.paused || members.some(({ stopState }) => stopState.interrupted)) return;

    const parked = members.find(({ phase }) => phase === 'parked');
    const [orphan] = run.requests.orphans;
    if (parked) parked.unpark();
    else if (orphan)
      run.track(run.requests.withdraw(orphan.id, 'Its sender no longer waits for it.'));
    else if (run.requests.pending.length > run.requests.incidental.length) return;
    else if (this.#confirmed) this.#finish();
    else run.track(this.#confirm());
  }

  async #join(member: Member): Promise<void> {
    const live = await this.#open(member);
    if (this.run.signal.aborted) return;
    live.start({ afterCrash: false });
    if (!this.run.config.draft) await this.#openWorktree(member.name);
  }

  /** A watch may lag behind another process, so the last word is read from the files. */
  async #confirm(): Promise<void> {
    const { run } = this;
    await Promise.all([run.store.tasks.list(), run.requests.registry.list()]);
    await run.landing.landedWork.verify();
    this.#confirmed = !(await this.#wakeLead());
    for (const member of run.members.values()) member.mailCame();
  }

  /** The whole team is idle. The lead hears what its teammates said, and of work that nobody can do. */
  async #wakeLead(): Promise<boolean> {
    const { run } = this;
    const lead = run.members.get(LEAD);
    if (!lead || lead.stopState.current || run.config.draft) return false;
    const reports = (await lead.inbox.read()).filter(
      ({ letter }) => letter.type === 'idle_notification',
    );
    const unstaffed = run.board.ready.filter(
      (task) =>
        !isTakenOff(task) &&
        // The lead may have left its own for later, but then the user's resume is that later.
        (progressOf(task).createdBy !== LEAD || !run.account.answered) &&
        !teammatesOf(run.config).some((one) => mayTake(run.config, one, task)),
    );
    const id = `all-idle:${reports.at(-1)?.letter.id ?? unstaffed.at(-1)?.id ?? ''}`;
    if ((reports.length === 0 && unstaffed.length === 0) || lead.log.hasSeen(id)) return false;

    const open = run.board.all
      .filter(({ status }) => status !== 'completed')
      .map((task) => task.id);
    const state =
      open.length > 0
        ? `Not completed: ${taskRefs(open)}.`
        : run.board.tasks.size > 0 && 'Every task is completed.';
    const toldUntil = Date.now();
    const isTold = await run.tell(
      LEAD,
      id,
      paragraphs(
        'The whole team is idle.',
        completedNews(run.board.all, run.member(LEAD)?.toldUntil ?? 0),
        state,
        stallReasons(
          run.board,
          run.config,
          (name) => run.members.get(name)?.stopState.failure,
        ).join('\n'),
        'Unless you give it more work, your next text ends the run, as its summary.',
      ),
    );
    if (isTold) await updateMember(run.store, LEAD, (member) => ({ ...member, toldUntil }));
    return isTold;
  }

  #finish(): void {
    this.ending = true;
    this.#wakeLock.release();
    this.#end();
  }
}
