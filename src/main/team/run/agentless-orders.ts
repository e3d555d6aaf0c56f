import { randomUUID } from 'node:crypto';
import { KumikiError } from '../../../shared/errors';
import { USER } from '../../../shared/names';
import { KeyedMutex } from '../../lib/concurrency';
import { warn } from '../../store/errors';
import type { LiveMember } from '../member/member';
import { forceStop } from '../member/shutdown';
import { teammatesOf } from '../roster';
import type { Order } from './orders';
import type { LeasedTeam } from './wiring/leased-team';

/** An order that needs the team's lease, but no run. */
export type AgentlessOrder = Exclude<Order, { type: 'stop-run' | 'interrupt' | 'retry' }>;

export const needsNoAgent = (order: Order): order is AgentlessOrder =>
  !['stop-run', 'interrupt', 'retry'].includes(order.type);

export class AgentlessOrders {
  readonly #byTask = new KeyedMutex();

  constructor(
    private readonly team: LeasedTeam,
    /** Those of the run, if there is one. */
    private readonly members: ReadonlyMap<string, LiveMember> = new Map(),
  ) {}

  obey(order: AgentlessOrder): Promise<void> {
    const { team } = this;
    switch (order.type) {
      case 'force-stop':
        return forceStop(order.member, team);
      case 'land':
        return this.#byTask.take(() => this.#land(order), order.taskId);
      case 'take-back':
        return team.landing.takeBacks.takeBack(order).then(() => this.#followRebuild());
      case 'undo-take-back':
        return team.landing.takeBacks.undo(order).then(() => this.#followRebuild());
    }
  }

  /** Left on a commit that has gone, an idle teammate's worktree would seem to hold unmerged work. */
  #followRebuild(): void {
    const { config, worktrees, background } = this.team;
    for (const { name } of teammatesOf(config.current)) {
      background.track(worktrees.of(name).follow().catch(warn));
    }
  }

  /** Lands a task as it stands. Asked twice, the second finds the task completed. */
  async #land({ taskId, note, commitMessage }: Extract<Order, { type: 'land' }>): Promise<void> {
    const { store, config, landing, background } = this.team;
    const task = await store.tasks.get(taskId);
    if (task.status === 'completed') return;
    const { signal } = background;
    const complete = (): Promise<string> =>
      landing.landings.complete({ taskId, by: USER, note, commitMessage, signal });
    const live = [...this.members.values()].find((one) => one.assignment.toldTaskId === taskId);
    if (live) return live.borrow(() => this.#landFor(live.name, taskId, complete));
    // Between runs, its owner may be in the middle of a turn that the next run takes up.
    const owner = task.status === 'in_progress' && config.member(task.owner ?? '');
    await (owner ? this.#landFor(owner.name, taskId, complete) : complete());
  }

  /** Its owner hears how it went: a conflict or a failed check is the owner's to fix. */
  async #landFor(owner: string, taskId: string, complete: () => Promise<string>): Promise<void> {
    const { mailer } = this.team;
    try {
      await complete();
    } catch (error) {
      if (error instanceof KumikiError) {
        const text = `The user tried to land your task #${taskId}.\n\n${error.message}`;
        await mailer.tell(owner, randomUUID(), text);
      }
      throw error;
    }
    const text = `The user has landed your task #${taskId} as it stood, so do no more on it.`;
    await mailer.tell(owner, randomUUID(), text, { quiet: true, taskId });
  }
}
