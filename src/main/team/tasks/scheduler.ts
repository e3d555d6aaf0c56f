import { sameName } from '../../../shared/names';
import { progressOf, type Task, withProgress } from '../../../shared/task';
import type { Member, TeamConfig } from '../../../shared/team';
import type { TaskStore } from '../../store/tasks/store';
import type { Changes } from '../changes';
import type { LiveConfig } from '../live-config';
import { teammatesOf } from '../roster';
import { newAssignment, released } from './attempt';
import type { Board } from './board';

/** A read-only teammate takes unowned tasks only if nobody could write for them. */
export function mayTake(config: TeamConfig, member: Member, task: Task): boolean {
  if (task.owner) return sameName(task.owner, member.name);
  if (!member.readOnly) return true;
  // Completing such a task would land code that it has not seen.
  const { begun, mergeIn } = progressOf(task);
  return !begun && !mergeIn && teammatesOf(config).every(({ readOnly }) => readOnly);
}

/** What the scheduler must know that the task files do not say. */
interface Conditions {
  /** Whose worktree has the task's branch checked out. */
  holderOf: (taskId: string) => string | undefined;
  isLeadInTurn: () => boolean;
  /** Reopens the completed tasks whose work is no longer on the team branch. */
  verifyLanded: () => Promise<void>;
}

/** Decides which teammate starts which task. */
export class Scheduler {
  /** Ready tasks that a teammate is claiming, so that the others need not queue for the lock. */
  readonly #spokenFor = new Set<string>();

  constructor(
    private readonly store: TaskStore,
    private readonly board: Board,
    private readonly config: LiveConfig,
    private readonly changes: Changes,
    private readonly conditions: Conditions,
  ) {}

  /** Gives an idle teammate the lowest ready task that it may take, or only the task `id`. */
  async claim(member: Member, id?: string): Promise<Task | undefined> {
    const { store, board, conditions } = this;
    const suits = (task: Task): boolean =>
      (id === undefined || task.id === id) &&
      mayTake(this.config.current, member, task) &&
      // The lead may be about to spawn the writer.
      (!member.readOnly || !!task.owner || !conditions.isLeadInTurn()) &&
      !this.#isHeldByAnother(task.id, member.name);
    const wanted = board.ready.find((task) => !this.#spokenFor.has(task.id) && suits(task));
    if (!wanted) return undefined;
    this.#spokenFor.add(wanted.id);
    try {
      if (wanted.blockedBy.length > 0) await conditions.verifyLanded();
      if (wanted.owner && wanted.owner !== member.name) {
        // It was named before it was spawned, and spelt another way.
        await store.update(wanted.id, (task) =>
          suits(task) ? { ...task, owner: member.name } : task,
        );
      }
      return await store.claim(member.name, {
        mayTake: suits,
        progress: (task) => newAssignment(member, task),
      });
    } finally {
      this.#spokenFor.delete(wanted.id);
      // It got a lower one instead, so this one is free again.
      const isLeft = board.tasks.get(wanted.id)?.status === 'pending';
      if (isLeft && board.runningFor(member.name).length > 0) this.changes.poke();
    }
  }

  /** The task that is assigned to a teammate, once it may start on it. */
  assignedTo(name: string): Task | undefined {
    const [task] = this.board.runningFor(name);
    // `task claim` starts a task without the scheduler, and its last owner may not have let go yet.
    return task && !this.#isHeldByAnother(task.id, name) ? task : undefined;
  }

  /** Gives a running task a new assignment, for an owner that has had the last one, or none. */
  assignAgain(id: string, owner: Member | undefined): Promise<Task> {
    return this.store.update(id, (task) => withProgress(task, newAssignment(owner, task)));
  }

  /** It comes back to `owner` once its blockers have landed, with their code and notes. */
  async putAside(id: string, owner: string): Promise<void> {
    await this.store.update(id, (task) => released(task, owner));
  }

  /** Its last owner has yet to commit its work and let go of the branch. */
  #isHeldByAnother(taskId: string, name: string): boolean {
    return (this.conditions.holderOf(taskId) ?? name) !== name;
  }
}
