import { byId, isReady } from '../../../shared/graph';
import { progressOf, type Task } from '../../../shared/task';

interface Index {
  ready: Task[];
  running: Map<string, Task[]>;
  held: Task[];
}

/** The questions that a run asks of its tasks, answered from memory. */
export class Board {
  /** Ready tasks that a teammate is claiming, so that the others need not queue for the lock. */
  readonly spokenFor = new Set<string>();
  #index: Index | undefined;

  constructor(private readonly source: { current: ReadonlyMap<string, Task> }) {}

  get tasks(): ReadonlyMap<string, Task> {
    return this.source.current;
  }

  /** Lowest id first. */
  get all(): Task[] {
    return [...this.tasks.values()].sort(byId);
  }

  /** Pending, released by the lead, and with every blocker completed. Lowest id first. */
  get ready(): Task[] {
    return this.#read().ready;
  }

  get held(): Task[] {
    return this.#read().held;
  }

  runningFor(owner: string): Task[] {
    return this.#read().running.get(owner) ?? [];
  }

  invalidate(): void {
    this.#index = undefined;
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
