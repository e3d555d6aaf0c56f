import { byId, isReady } from '../../../shared/graph';
import { progressOf, type Task, withProgress, type Progress } from '../../../shared/task';
import { failedWith } from '../../../shared/errors';
import type { Mark, MarkKind } from '../../../shared/git/marks';
import type { TaskStore } from '../../store/tasks/store';
import type { ActivityLog } from '../activity-log';
import { released } from './attempt';

interface Index {
  ready: Task[];
  running: Map<string, Task[]>;
  held: Task[];
}

/** A run's tasks: its questions, answered from memory, and the progress that it keeps with each. */
export class Board {
  #index: Index | undefined;

  constructor(
    private readonly store: TaskStore,
    private readonly activity: ActivityLog,
  ) {}

  get tasks(): ReadonlyMap<string, Task> {
    return this.store.current;
  }

  /** Lowest id first. */
  get all(): Task[] {
    return [...this.tasks.values()].sort(byId);
  }

  /** Pending, released by the lead, and with every blocker completed. Lowest id first. */
  get ready(): Task[] {
    return this.#read().ready;
  }

  runningFor(owner: string): Task[] {
    return this.#read().running.get(owner) ?? [];
  }

  invalidate(): void {
    this.#index = undefined;
  }

  /** Does nothing to a task that has been completed or deleted meanwhile. */
  async setProgress(id: string, change: Progress): Promise<void> {
    await this.#updateOpen(id, (task) => withProgress(task, change));
  }

  /** For what no promise rests on, such as a card's stage. */
  showProgress(id: string, change: Progress): Promise<void> {
    return unlessDamaged(this.setProgress(id, change));
  }

  /** Replaces the task's marks of these kinds, and keeps the rest. */
  async setMarks(id: string, kinds: MarkKind[], marks: Mark[]): Promise<void> {
    const task = this.tasks.get(id);
    const before = (task && progressOf(task).marks) ?? [];
    const kept = before.filter(({ kind }) => !kinds.includes(kind));
    if (marks.length === 0 && kept.length === before.length) return;
    const all = [...kept, ...marks];
    await this.setProgress(id, { marks: all.length > 0 ? all : undefined });
  }

  async setStage(id: string, stage: Progress['stage'], waitsFor?: string): Promise<void> {
    const task = this.tasks.get(id);
    if (waitsFor && task && progressOf(task).waitsFor === waitsFor) return;
    if (waitsFor) {
      this.activity.notice({ level: 'info', text: `#${id} waits to land: ${waitsFor}.` });
    }
    await this.showProgress(id, { stage, waitsFor });
  }

  /** Lets the tasks of the lead's finished turn be assigned. */
  async releaseHolds(): Promise<void> {
    for (const { id } of this.#read().held) await this.showProgress(id, { held: undefined });
  }

  /** Frees a leaver's tasks, but for those that another process has deleted or reassigned just now. */
  async releaseTasksOf(owner: string): Promise<void> {
    const release = async (id: string): Promise<void> => {
      const isThere = await this.#updateOpen(id, (task) =>
        task.owner === owner ? released(task) : task,
      );
      if (isThere) this.activity.record(id, owner, 'released it');
    };
    for (const task of this.all) {
      if (task.owner === owner && task.status !== 'completed') {
        await unlessDamaged(release(task.id));
      }
    }
  }

  /** False if the task has been deleted. */
  async #updateOpen(id: string, change: (task: Task) => Task): Promise<boolean> {
    try {
      await this.store.update(id, (task) => (task.status === 'completed' ? task : change(task)));
      return true;
    } catch (error) {
      if (!failedWith(error, 'not_found')) throw error;
      return false;
    }
  }

  #read(): Index {
    if (this.#index) return this.#index;
    const index: Index = { ready: [], running: new Map(), held: [] };
    for (const task of this.tasks.values()) {
      if (task.status === 'completed') continue;
      if (progressOf(task).held) index.held.push(task);
      else if (isReady(task, this.tasks)) index.ready.push(task);
      if (task.status === 'in_progress' && task.owner) {
        index.running.set(task.owner, [...(index.running.get(task.owner) ?? []), task]);
      }
    }
    for (const list of [index.ready, index.held]) list.sort(byId);
    return (this.#index = index);
  }
}

export const taskRefs = (ids: string[]): string => ids.map((id) => `#${id}`).join(', ');

/** A task's damaged file is named to the user, and must not stop the rest of the team. */
export async function unlessDamaged(edit: Promise<unknown>): Promise<void> {
  await edit.catch((error: unknown) => {
    if (!failedWith(error, 'damaged')) throw error;
  });
}
