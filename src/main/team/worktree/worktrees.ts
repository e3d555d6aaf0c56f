import type { MemberWorktree } from './member-worktree';

/** A run's worktrees, by member. The user has one too, for the hooks of a task that they land. */
export class Worktrees {
  readonly #byName = new Map<string, MemberWorktree>();

  constructor(private readonly make: (name: string) => MemberWorktree) {}

  get all(): MemberWorktree[] {
    return [...this.#byName.values()];
  }

  of(name: string): MemberWorktree {
    const worktree = this.#byName.get(name) ?? this.make(name);
    this.#byName.set(name, worktree);
    return worktree;
  }

  /** The one that has the task's branch checked out. */
  holderOf(taskId: string): MemberWorktree | undefined {
    return this.all.find(({ checkedOutTaskId }) => checkedOutTaskId === taskId);
  }

  delete(name: string): void {
    this.#byName.delete(name);
  }
}
