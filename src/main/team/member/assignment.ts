import { randomUUID } from 'node:crypto';
import { KumikiError } from '../../../shared/errors';
import { LEAD, SYSTEM, taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import type { MemberLog } from '../../store/member-log';
import { coalesced } from '../../lib/concurrency';
import { owesPlan } from '../access';
import { takenBackRemark } from '../landing/take-back/news';
import { isReworded, rewordingOf, wordingOf } from '../tasks/rewording';
import { type Board, taskRefs } from '../tasks/board';
import type { StructuredMessage } from '../../../shared/messages/structured-message';
import { openBlockers } from '../../../shared/graph';
import type { ActivityLog } from '../activity-log';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import type { Scheduler } from '../tasks/scheduler';
import type { Inbox } from './inbox';
import type { MemberWorktree } from '../worktree/member-worktree';

interface Needs {
  board: Board;
  scheduler: Scheduler;
  config: LiveConfig;
  mailer: Mailer;
  activity: ActivityLog;
  /** Asks for a commit message, and shows how the repository writes them. */
  logStyle: () => Promise<string>;
  /** Takes the worktree off this task's branch, so that another can have it. */
  leave: (taskId: string) => Promise<void>;
}

/**
 * A teammate has a task in three ways: it is *assigned* by the task's file, whoever changed that; it
 * has been *told* by mail; and the branch is *checked out* in its worktree. This makes the last two
 * follow the first.
 */
export class Assignment {
  /** The task that it has been sent. */
  toldTaskId: string | undefined;
  /** How often in a row a hook has sent it back to work. */
  hookBlocks = 0;

  constructor(
    private readonly name: string,
    private readonly log: MemberLog,
    private readonly inbox: Inbox,
    private readonly worktree: MemberWorktree,
    private readonly needs: Needs,
  ) {
    // After a restart, it goes on with the task that it was told of before.
    const known = (task: Task): boolean => log.hasSeen(progressOf(task).assignment ?? '');
    this.toldTaskId = needs.board.runningFor(name).find(known)?.id;
  }

  get toldTask(): Task | undefined {
    return this.toldTaskId === undefined ? undefined : this.needs.board.tasks.get(this.toldTaskId);
  }

  /** Someone has deleted, released or reassigned the task that it is working on. */
  get lost(): boolean {
    return (
      this.toldTaskId !== undefined &&
      !this.#isMine(this.toldTask) &&
      !isCompletedAsAssigned(this.toldTask)
    );
  }

  /** Its task reads otherwise than when it was sent. */
  get reworded(): boolean {
    const task = this.toldTask;
    return task !== undefined && this.#isMine(task) && isReworded(task);
  }

  readonly tellOfRewording = coalesced(async () => {
    const { name, toldTask: task } = this;
    const { board, mailer } = this.needs;
    if (!task || !this.reworded) return;
    const { mail, text } = rewordingOf(task);
    // With no record, as in a task that a script assigned, there is nothing to compare with.
    const isKnown = progressOf(task).wording !== undefined;
    const isSent = isKnown && (await mailer.tell(name, mail, text));
    if (isSent) this.inbox.invalidate();
    const wording = { digest: wordingOf(task), ...(isSent && { mail }) };
    await board.showProgress(task.id, { wording });
  });

  /**
   * After a restart, notices a task that was taken from it meanwhile. If its worktree is still on
   * that task, it was in the middle of it. If not, it may have let go itself, and is only told.
   */
  async recallLost(): Promise<void> {
    const checkedOut = this.worktree.checkedOutTaskId;
    const id = checkedOut ?? this.log.lastLetter('task_assignment')?.taskId;
    if (this.toldTaskId !== undefined || id === undefined) return;
    const task = this.needs.board.tasks.get(id);
    if (this.#isMine(task) || isCompletedAsAssigned(task)) return;
    if (checkedOut !== undefined) this.toldTaskId = checkedOut;
    else if (this.log.owesReply) await this.#tellLost(id);
  }

  /** Lets go of a task that is no longer its own, or no longer running. */
  async settle(): Promise<void> {
    const { toldTaskId: taskId, lost } = this;
    const { config, leave } = this.needs;
    if (taskId !== undefined && !this.#isMine(this.toldTask)) this.toldTaskId = undefined;
    const checkedOut = this.worktree.checkedOutTaskId;
    if (checkedOut !== undefined && checkedOut !== this.toldTaskId) await leave(checkedOut);
    if (!lost || taskId === undefined) return;
    const kept = `What you did is kept on ${taskBranch(config.current.name, taskId)}.`;
    await this.#tellLost(taskId, checkedOut === taskId ? kept : '');
  }

  /** Lets go of its task by its own act, which is no reason to interrupt it. */
  async giveUp(edit: () => Promise<unknown>): Promise<void> {
    const taskId = this.toldTaskId;
    this.toldTaskId = undefined;
    try {
      await edit();
    } catch (error) {
      this.toldTaskId = taskId;
      throw error;
    }
    await this.settle();
  }

  /** The scheduler hands it back once its blockers have landed. */
  putAside(id: string): Promise<void> {
    return this.giveUp(() => this.needs.scheduler.putAside(id, this.name));
  }

  async putAsideIfBlocked(): Promise<void> {
    const { name, toldTask: task } = this;
    const { board, activity } = this.needs;
    if (!task || openBlockers(task, board.tasks).length === 0) return;
    await this.putAside(task.id);
    activity.record(task.id, name, 'put it aside until its blockers land');
  }

  /** Has the scheduler assign it a task, if it is free. */
  async claim(): Promise<Task | undefined> {
    const { board, scheduler, config } = this.needs;
    const member = config.member(this.name);
    const isFree = !config.current.paused && board.runningFor(this.name).length === 0;
    return member && isFree ? scheduler.claim(member) : undefined;
  }

  /** Takes a task before the scheduler offers it, by the scheduler's rules. */
  async start(id: string): Promise<void> {
    const { board, scheduler, config } = this.needs;
    const member = config.member(this.name);
    if (!member) return;
    await this.settle();
    const running = this.toldTask ?? board.runningFor(this.name)[0];
    if (running && running.id !== id) {
      throw new KumikiError('refused', `You have #${running.id} in progress: complete it first.`);
    }
    if (!running && !(await scheduler.claim(member, id))) {
      const task = board.tasks.get(id);
      const blockers = task ? openBlockers(task, board.tasks) : [];
      const why =
        blockers.length > 0
          ? `is blocked by ${taskRefs(blockers)}`
          : 'cannot be started by you now';
      const message = `#${id} ${why}. End your turn: tasks are sent to you when they are ready, and what you have changed goes with you.`;
      throw new KumikiError('refused', message);
    }
    await this.takeUp();
    if (this.toldTaskId === id) return;
    const message = `#${id} cannot be started yet: end your turn, and it will be sent to you.`;
    throw new KumikiError('refused', message);
  }

  /** Starts on a task that has become its own. */
  async takeUp(): Promise<void> {
    const { name } = this;
    const { board, scheduler, config, mailer, activity } = this.needs;
    let task = scheduler.assignedTo(name);
    if (this.toldTaskId !== undefined || !task || name === LEAD) return;
    const { id } = task;
    const last = progressOf(task).assignment;
    if (last === undefined || this.log.hasSeen(last)) {
      task = await scheduler.assignAgain(id, config.member(name));
    }

    const member = config.member(name);
    const remarks = member?.readOnly ? [] : await this.worktree.enter(task);
    if (member?.plan && member.plan.taskId === undefined) {
      // Work outside a task is carried into the next, and so is the plan that allowed it.
      await config.updateMember(name, (one) => ({
        ...one,
        plan: one.plan && { ...one.plan, taskId: id },
      }));
    }
    this.toldTaskId = id;
    this.hookBlocks = 0;
    const takenBack = takenBackRemark(task);
    if (takenBack) remarks.push(takenBack);
    if (owesPlan(config.current, name, id)) {
      remarks.push('This task needs an approved plan before you change anything: call SubmitPlan.');
    }
    const done = 'When it is done, call TaskUpdate with status "completed" and a note.';
    remarks.push(member?.readOnly ? done : `${done} ${await this.needs.logStyle()}`);
    const assignment = assignmentOf(board, task, remarks);
    if (!(await mailer.post(SYSTEM, name, progressOf(task).assignment ?? '', assignment))) {
      this.toldTaskId = undefined;
      throw new KumikiError('damaged', `Its inbox cannot be read, so it cannot be sent #${id}.`);
    }
    activity.record(id, name, 'started it');
  }

  /** Once for each assignment. */
  async #tellLost(taskId: string, more = ''): Promise<void> {
    const assignment = this.log.lastLetter('task_assignment');
    const id = assignment?.taskId === taskId ? `${assignment.id}:lost` : randomUUID();
    const text = `Task #${taskId} is no longer yours, so do no more on it. ${more}`.trim();
    await this.needs.mailer.tell(this.name, id, text, { quiet: true, taskId });
  }

  #isMine(task: Task | undefined): boolean {
    return task?.status === 'in_progress' && task.owner === this.name;
  }
}

/** As opposed to by the undo of a take-back, which brings earlier work back. */
function isCompletedAsAssigned(task: Task | undefined): boolean {
  return task?.status === 'completed' && progressOf(task).assignment !== undefined;
}

function assignmentOf(
  board: Board,
  task: Task,
  remarks: string[],
): StructuredMessage<'task_assignment'> {
  const blockers = task.blockedBy.flatMap((id) => {
    const blocker = board.tasks.get(id);
    if (blocker?.status !== 'completed') return [];
    return { id, subject: blocker.subject, note: progressOf(blocker).note };
  });
  return {
    type: 'task_assignment',
    taskId: task.id,
    subject: task.subject,
    description: task.description,
    assignedBy: progressOf(task).createdBy ?? SYSTEM,
    blockers,
    remarks,
  };
}
