import { KumikiError } from '../../../shared/errors';
import { byId, cycleWith, formatCycle, inWorkOrder, type Graph } from '../../../shared/graph';
import { LIMITS } from '../../../shared/limits';
import {
  descriptionSchema,
  progressOf,
  subjectSchema,
  taskDraftSchema,
  taskSchema,
  withProgress,
  type Progress,
  type Task,
  type TaskDraft,
} from '../../../shared/task';
import { DamagedFile, valid } from '../errors';
import type { TaskIndex } from './cache';

export function noSuchTask(id: string): KumikiError {
  return new KumikiError('not_found', `There is no task ${id}: list the tasks to see their ids.`);
}

/** Changes to the tasks, made in memory. They keep both ends of each edge in step. */
export class TaskBatch {
  /** What to store; undefined for a deleted task. */
  readonly changes = new Map<string, Task | undefined>();
  readonly #tasks: Map<string, Task>;
  readonly #newEdges: [id: string, blocker: string][] = [];
  /** `blocks` is written out only when a task is read, as one task may block thousands. */
  readonly #blocks = new Map<string, Set<string>>();

  constructor(
    private readonly index: TaskIndex,
    private readonly ids: { last: number; count: number },
  ) {
    this.#tasks = new Map(index.tasks);
  }

  /** As the batch has left them, but for `blocks`: `get` has that. */
  get all(): Graph {
    return this.#tasks;
  }

  get(id: string): Task {
    const damage = this.index.damage.get(id);
    if (damage) throw new DamagedFile(damage);
    const task = this.#tasks.get(id);
    if (!task) throw noSuchTask(id);
    const blocks = this.#blocks.get(id);
    return blocks ? { ...task, blocks: [...blocks].sort(byId) } : task;
  }

  create(draft: TaskDraft, progress?: Progress): Task {
    const { blockedBy, ...fields } = valid(taskDraftSchema, draft);
    const id = String(this.ids.last + 1);
    const task: Task = { id, ...fields, status: 'pending', blocks: [], blockedBy };
    this.#add(progress ? withProgress(task, progress) : task);
    return this.get(id);
  }

  /** Brings a deleted task back under its id. Its dependents must be linked again. */
  restore(task: Task): void {
    if (this.#tasks.has(task.id) || this.index.damage.has(task.id)) {
      throw new KumikiError('taken', `Task ${task.id} exists, so it cannot be restored.`);
    }
    if (Number(task.id) > this.ids.last) throw noSuchTask(task.id);
    this.#add(task);
  }

  /** Replaces the task of this id. Its `blocks` is ignored. */
  put(task: Task): void {
    this.#set(task, this.get(task.id));
  }

  delete(id: string): void {
    const task = this.get(id);
    for (const dependent of task.blocks.filter((other) => !this.index.damage.has(other))) {
      const old = this.get(dependent);
      this.#set({ ...old, blockedBy: old.blockedBy.filter((other) => other !== id) }, old);
    }
    for (const blocker of task.blockedBy) this.#blocksOf(blocker).delete(id);
    this.#tasks.delete(id);
    this.changes.set(id, undefined);
    this.ids.count--;
  }

  /** Whether a new edge leads into a task that blocks others. No other can close a cycle. */
  get mayCycle(): boolean {
    return this.#newEdges.some(
      ([id]) => (this.#blocks.get(id)?.size ?? this.index.dependentsOf(id).length) > 0,
    );
  }

  /** Refuses new cycles, and completes `changes`. A cycle that was there before may stay. */
  finish(): void {
    if (this.mayCycle) this.#refuseCycles();
    for (const id of this.#blocks.keys()) {
      if (this.#tasks.has(id) && !this.index.damage.has(id)) this.changes.set(id, this.get(id));
    }
  }

  #refuseCycles(): void {
    const clear = new Set(inWorkOrder(this.#tasks));
    for (const [id, blocker] of this.#newEdges.toReversed()) {
      if (clear.has(blocker) || !this.#tasks.get(id)?.blockedBy.includes(blocker)) continue;
      const cycle = cycleWith(this.#tasks, id, blocker);
      if (!cycle) continue;
      throw new KumikiError(
        'cycle',
        `Task ${id} cannot wait for task ${blocker}, as that makes a cycle: ${formatCycle(cycle)}.`,
      );
    }
  }

  #add(task: Task): void {
    if (this.ids.count >= LIMITS.tasksPerTeam) {
      const message = `A team holds at most ${LIMITS.tasksPerTeam} tasks: delete some, or start another team.`;
      throw new KumikiError('invalid', message);
    }
    this.#set(task, undefined);
    this.#blocksOf(task.id);
    this.ids.count++;
    this.ids.last = Math.max(this.ids.last, Number(task.id));
  }

  #set(next: Task, old: Task | undefined): void {
    const task = valid(taskSchema, next);
    // Only what changes is held to the limits: a file from outside may be past them already.
    const { note } = progressOf(task);
    if (task.subject !== old?.subject) valid(subjectSchema, task.subject);
    if (task.description !== old?.description) valid(descriptionSchema, task.description);
    if (note !== (old && progressOf(old).note)) valid(descriptionSchema.optional(), note);

    const [before, after] = [new Set(old?.blockedBy), new Set(task.blockedBy)];
    for (const blocker of before) if (!after.has(blocker)) this.#blocksOf(blocker).delete(task.id);
    for (const blocker of after) {
      if (before.has(blocker)) continue;
      const damage = this.index.damage.get(blocker);
      if (damage) throw new DamagedFile(damage);
      if (!this.#tasks.has(blocker)) throw noSuchTask(blocker);
      this.#blocksOf(blocker).add(task.id);
      this.#newEdges.push([task.id, blocker]);
    }
    const stored = { ...task, blocks: old?.blocks ?? [], blockedBy: [...after] };
    this.#tasks.set(task.id, stored);
    this.changes.set(task.id, stored);
  }

  #blocksOf(id: string): Set<string> {
    const blocks = this.#blocks.get(id) ?? new Set(this.index.dependentsOf(id));
    this.#blocks.set(id, blocks);
    return blocks;
  }
}
