import { KumikiError } from '../../../../shared/errors';
import { openBlockers } from '../../../../shared/graph';
import { progressOf, type Task } from '../../../../shared/task';
import { paragraphs } from '../../../lib/text';
import type { Statuses } from '../../statuses';
import { taskRefs, type Board } from '../../tasks/board';
import type { MemberWorktree } from '../../worktree/member-worktree';
import type { TaskChange } from '../change';
import { commitMessageOf } from '../commit-message';
import type { Completion } from '../completion';
import type { TeamHooks } from '../hooks';
import { vetProtected, type Protection } from './protected';

/** What a task must pass on its way to the queue. Each throws its refusal. */
export class Gates {
  constructor(
    private readonly board: Board,
    private readonly statuses: Statuses,
    private readonly hooks: TeamHooks,
    private readonly protection: Protection,
  ) {}

  /**
   * A blocker added to a running task holds its landing. If the rest of the team runs out of work
   * first, only this teammate can do the blocker, so it puts its task aside.
   */
  async waitForBlockers(task: Task, { by, teammate, signal }: Completion): Promise<void> {
    const blockers = (): string[] =>
      openBlockers(this.board.tasks.get(task.id) ?? task, this.board.tasks);
    if (blockers().length === 0) return;
    const names = taskRefs(blockers());
    if (!teammate) {
      throw new KumikiError(
        'refused',
        `#${task.id} is blocked by ${names}: complete or unlink that first.`,
      );
    }
    await this.board.setStage(task.id, 'queued', `${names} must land first`);
    const cleared = await this.statuses.showing(
      by,
      { state: 'waiting', detail: `Waits for ${names} to land`, landing: true },
      () => teammate.park(() => blockers().length === 0, signal),
    );
    if (cleared) return;
    await teammate.putAside(task.id);
    throw new KumikiError(
      'refused',
      `#${task.id} cannot land before ${names}, which nobody else can do now. Your work is kept on its branch, and the task comes back to you once it is free. End your turn.`,
    );
  }

  /** True if any hook ran. */
  async passHooks(
    task: Task,
    worktree: MemberWorktree,
    { teammate, signal }: Completion,
  ): Promise<boolean> {
    const result = await this.hooks.taskCompleted(worktree, task, signal);
    if (!result) return false;
    if (!result.blocked) return true;
    teammate?.hooksRan(task.id, { hook: 'A TaskCompleted hook', reason: result.blocked });
    throw new KumikiError(
      'refused',
      `A TaskCompleted hook keeps #${task.id} open:\n${result.blocked}`,
    );
  }

  /** The message of the task's commit, as the `commit-msg` hook leaves it. It is the last hook. */
  async passMessage(
    task: Task,
    { files }: TaskChange,
    worktree: MemberWorktree,
    { teammate, signal }: Completion,
  ): Promise<string> {
    const message = commitMessageOf(task);
    const isJudged = files.length > 0 && !progressOf(task).mergeIn;
    const result = (isJudged &&
      (await this.hooks.commitMsg(worktree, this.protection.gitHooks, message, signal))) || {
      message,
    };
    if ('message' in result) {
      teammate?.hooksRan(task.id);
      return result.message;
    }
    teammate?.hooksRan(task.id, { hook: 'The commit-msg hook', reason: result.blocked });
    const how = teammate ? 'commitMessage' : 'commit message';
    throw new KumikiError(
      'refused',
      paragraphs(
        `The repository's commit-msg hook refused the message of #${task.id}, ${JSON.stringify(message.split('\n')[0])}:\n${result.blocked}`,
        `Complete it again with another ${how}.`,
      ),
    );
  }

  /** Why the files that it changes need the user's review, if they do. */
  reasonsForReview(task: Task, change: TaskChange, holder?: MemberWorktree): Promise<string[]> {
    const { mergeIn } = progressOf(task);
    const protection = { ...this.protection, mergeIn, worktree: holder?.path };
    return vetProtected(change, protection, holder?.restore.bind(holder));
  }
}
