import { randomUUID } from 'node:crypto';
import { KumikiError } from '../../../shared/errors';
import { LEAD, SYSTEM, taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import type { MemberLog } from '../../store/member-log';
import { coalesced } from '../../lib/concurrency';
import { updateMember } from '../roster';
import type { Run } from '../run/run';
import { owesPlan } from '../access';
import { isReworded, rewordingOf, wordingOf } from '../tasks/rewording';
import type { Board } from '../tasks/board';
import type { StructuredMessage } from '../../../shared/structured-message';

/**
 * Keeps a teammate's worktree and mail in step with the task that the files say is its own,
 * whoever changed them.
 */
export class Assignment {
  /** The task that it has been sent, and whose code its worktree holds. */
  toldTaskId: string | undefined;
  /** How often in a row a hook has sent it back to work. */
  hookBlocks = 0;

  constructor(
    private readonly run: Run,
    private readonly name: string,
    private readonly log: MemberLog,
  ) {}

  get toldTask(): Task | undefined {
    return this.toldTaskId === undefined ? undefined : this.run.board.tasks.get(this.toldTaskId);
  }

  /** Someone has deleted, released or reassigned the task that it is working on. */
  get lost(): boolean {
    return (
      this.toldTaskId !== undefined &&
      !this.#isMine(this.toldTask) &&
      this.toldTask?.status !== 'completed'
    );
  }

  /** Its task reads otherwise than when it was sent. */
  get reworded(): boolean {
    const task = this.toldTask;
    return task !== undefined && this.#isMine(task) && isReworded(task);
  }

  readonly tellOfRewording = coalesced(async () => {
    const { run, name, toldTask: task } = this;
    if (!task || !this.reworded) return;
    const { mail, text } = rewordingOf(task);
    // With no record, as in a task that a script assigned, there is nothing to compare with.
    const isKnown = progressOf(task).wording !== undefined;
    const isSent = isKnown && (await run.tell(name, mail, text));
    if (isSent) run.members.get(name)?.inbox.invalidate();
    const wording = { digest: wordingOf(task), ...(isSent && { mail }) };
    await run.board.showProgress(task.id, { wording });
  });

  /** After a restart, goes on with the task that it was told of before. */
  recall(): void {
    const known = (task: Task): boolean => this.log.hasSeen(progressOf(task).assignment ?? '');
    this.toldTaskId = this.run.board.runningFor(this.name).find(known)?.id;
  }

  /**
   * After a restart, notices a task that was taken from it meanwhile. If its worktree is still on
   * that task, it was in the middle of it. If not, it may have let go itself, and is only told.
   */
  async recallLost(): Promise<void> {
    const held = this.run.worktree(this.name).taskId;
    const id = held ?? this.log.lastLetter('task_assignment')?.taskId;
    if (this.toldTaskId !== undefined || id === undefined) return;
    const task = this.run.board.tasks.get(id);
    if (this.#isMine(task) || task?.status === 'completed') return;
    if (held !== undefined) this.toldTaskId = held;
    else if (this.log.owesReply) await this.#tellLost(id);
  }

  /** Lets go of a task that is no longer its own, or no longer running. */
  async settle(): Promise<void> {
    const { run, name, toldTaskId: taskId, lost } = this;
    if (taskId !== undefined && !this.#isMine(this.toldTask)) this.toldTaskId = undefined;
    const worktree = run.worktree(name);
    const held = worktree.taskId;
    if (held !== undefined && held !== this.toldTaskId) {
      const task = run.board.tasks.get(held);
      if (task?.status === 'completed' && !progressOf(task).completedAt) {
        const text = `#${held} was marked completed outside Kumiki, so its work has not landed. It is on ${taskBranch(run.config.name, held)}.`;
        run.notice({ level: 'warning', member: name, text });
      }
      await run.collisions.forget(held);
      await worktree.leave();
      run.poke();
    }
    if (!lost || taskId === undefined) return;
    const kept = `What you did is kept on ${taskBranch(run.config.name, taskId)}.`;
    await this.#tellLost(taskId, held === taskId ? kept : '');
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

  /** Starts on a task that has become its own. */
  async takeUp(): Promise<void> {
    const { run, name } = this;
    let task = run.scheduler.assignedTo(name);
    if (this.toldTaskId !== undefined || !task || name === LEAD) return;
    const { id } = task;
    const last = progressOf(task).assignment;
    if (last === undefined || this.log.hasSeen(last)) {
      task = await run.scheduler.assignAgain(id, run.member(name));
    }

    const member = run.member(name);
    const remarks = member?.readOnly ? [] : await run.worktree(name).enter(task);
    if (member?.plan && member.plan.taskId === undefined) {
      // Work outside a task is carried into the next, and so is the plan that allowed it.
      await updateMember(run.store, name, (one) => ({
        ...one,
        plan: one.plan && { ...one.plan, taskId: id },
      }));
    }
    this.toldTaskId = id;
    this.hookBlocks = 0;
    if (owesPlan(run.config, name, run.members.get(name)?.assignment.toldTaskId)) {
      remarks.push('This task needs an approved plan before you change anything: call SubmitPlan.');
    }
    remarks.push('When it is done, call TaskUpdate with status "completed" and a note.');
    const assignment = assignmentOf(run.board, task, remarks);
    if (!(await run.post(SYSTEM, name, progressOf(task).assignment ?? '', assignment))) {
      this.toldTaskId = undefined;
      throw new KumikiError('damaged', `Its inbox cannot be read, so it cannot be sent #${id}.`);
    }
    run.record(id, name, 'started it');
  }

  /** Once for each assignment. */
  async #tellLost(taskId: string, more = ''): Promise<void> {
    const assignment = this.log.lastLetter('task_assignment');
    const id = assignment?.taskId === taskId ? `${assignment.id}:lost` : randomUUID();
    const text = `Task #${taskId} is no longer yours, so do no more on it. ${more}`.trim();
    await this.run.tell(this.name, id, text, { quiet: true, taskId });
  }

  #isMine(task: Task | undefined): boolean {
    return task?.status === 'in_progress' && task.owner === this.name;
  }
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
