import { openBlockers } from '../../../shared/graph';
import { USER } from '../../../shared/names';
import {
  isTakenOff,
  progressOf,
  withProgress,
  type Progress,
  type Task,
} from '../../../shared/task';
import { isAncestor } from '../../git/refs';
import type { TaskStore } from '../../store/tasks/store';
import type { ActivityLog } from '../activity-log';
import type { Background } from '../background';
import type { Board } from '../tasks/board';
import { isUnread } from '../tasks/rewording';
import type { TeamBranch } from '../team-branch';
import { CheckFailed } from './check/failure';
import type { Completion } from './completion';
import { withMeant } from './gates/leftovers';

/** The task got a blocker or new words, or its earlier work back, while it was in the queue. */
export class TaskChanged extends Error {}

/**
 * What a landing writes to its task. The move of the team branch is recorded before it is made and
 * the task is marked last, so that after a crash the branch itself says whether the task landed.
 */
export class LandingRecords {
  constructor(
    private readonly store: TaskStore,
    private readonly board: Board,
    private readonly branch: TeamBranch,
    private readonly activity: ActivityLog,
    private readonly background: Background,
  ) {}

  read(id: string): Promise<Task> {
    return this.store.get(id);
  }

  /** The teammate has yet to read the task as it is now. */
  isNews(task: Task, { teammate }: Completion): boolean {
    const fresh = this.board.tasks.get(task.id) ?? task;
    return teammate !== undefined && isUnread(fresh, (mail) => teammate.hasSeen(mail));
  }

  async begin({ taskId, note, commitMessage, meant }: Completion): Promise<void> {
    const words = { ...(note !== undefined && { note }), ...(commitMessage && { commitMessage }) };
    if (Object.keys(words).length > 0) await this.board.setProgress(taskId, words);
    if (!meant?.length) return;
    const { leftovers } = progressOf(await this.read(taskId));
    await this.board.setProgress(taskId, { leftovers: withMeant(leftovers, meant) });
  }

  showStage(id: string, stage: Progress['stage'], waitsFor?: string): void {
    this.background.track(this.board.setStage(id, stage, waitsFor));
  }

  async beforeMove({ taskId, teammate, signal }: Completion, move: Progress): Promise<void> {
    await this.store.update(taskId, (task, all) => {
      signal.throwIfAborted();
      const isNews = teammate && isUnread(task, (mail) => teammate.hasSeen(mail));
      if (isNews || task.status === 'completed' || openBlockers(task, all).length > 0) {
        throw new TaskChanged();
      }
      return withProgress(task, { stage: 'checking', waitsFor: undefined, ...move });
    });
  }

  /** Nothing if it has been deleted. */
  async markLanded(
    id: string,
    by = USER,
    landing?: Progress['landing'],
  ): Promise<Task | undefined> {
    if (!this.board.tasks.has(id)) return undefined;
    const marked = await this.store.update(id, (task, all) => {
      if (!landing && openBlockers(task, all).length > 0) throw new TaskChanged();
      const owner = isTakenOff(task) ? progressOf(task).takenOff?.owner : task.owner;
      return withProgress(
        { ...task, status: 'completed', owner: owner ?? by },
        {
          landing,
          stat: landing && progressOf(task).stat,
          completedAt: Date.now(),
          stage: undefined,
          waitsFor: undefined,
          held: undefined,
          collisions: undefined,
          keptIn: undefined,
          takenOff: undefined,
          takenBack: undefined,
        },
      );
    });
    this.activity.record(id, by, landing ? 'landed it' : 'completed it with no code change');
    return marked;
  }

  refused({ taskId, by }: Completion, error: Error): void {
    const why = error instanceof CheckFailed ? error.summary : error.message.split('\n')[0];
    this.activity.record(taskId, by, `did not land: ${why ?? ''}`);
  }

  /** If the branch has moved but marking failed, as on a full disk, the record stays for recovery. */
  async end(id: string): Promise<void> {
    const task = this.board.tasks.get(id);
    const { stage, landing } = task ? progressOf(task) : {};
    const { branch } = this;
    if (
      !stage ||
      (landing && (await isAncestor(branch.repo.root, landing.to, await branch.tip())))
    ) {
      return;
    }
    await this.board.setProgress(id, { stage: undefined, waitsFor: undefined, landing: undefined });
  }
}
