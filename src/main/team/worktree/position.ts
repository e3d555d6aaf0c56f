import { taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import { checkout, mergeInto, uncommitted, type Target } from '../../git/checkout';
import { commitAll, mergeHead, readHead } from '../../git/commit-all';
import { branchRef, resolveCommit } from '../../git/refs';
import type { Run } from '../run';
import type { Folder } from './folder';
import { dropIncluded } from './included';
import { dropLoose, isOrWasLanded, keepLoose } from './loose';

/**
 * Where a worktree's HEAD is: on a task's branch while its member has that task, and detached
 * otherwise. Whatever is in the worktree is committed before it moves.
 */
export class Position {
  /** The task whose branch it holds. */
  taskId: string | undefined;
  /** The commit of the team branch that its last landing left it at. */
  #restsAt: string | undefined;
  #followed: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly folder: Folder,
  ) {}

  branchOf(taskId: string): string {
    return taskBranch(this.run.config.name, taskId);
  }

  /** For a folder that was just made or opened, with HEAD at `ref`. */
  found(ref: string): void {
    const prefix = branchRef(this.branchOf(''));
    this.taskId = ref.startsWith(prefix) ? ref.slice(prefix.length) : undefined;
    this.#followed = undefined;
  }

  /** Puts a folder that was made again back on its task's branch. */
  async returnTo(taskId: string): Promise<void> {
    const branch = this.branchOf(taskId);
    const kept = await resolveCommit(this.folder.path, branchRef(branch));
    await this.#checkout({ branch, createAt: kept ? undefined : 'HEAD' });
  }

  /** Checks out the task's branch with the team branch merged in. The answer is for its owner. */
  async enter(task: Task): Promise<string[]> {
    const { run, folder } = this;
    const branch = this.branchOf(task.id);
    await this.leave();
    const [tip, earlier] = await Promise.all([
      run.tip(),
      resolveCommit(run.context.repo.root, branchRef(branch)),
    ]);
    const loose = await keepLoose(run, folder, tip, this.#restsAt);
    const start = earlier ?? progressOf(task).mergeIn ?? loose ?? tip;
    await this.#checkout({ branch, createAt: earlier ? undefined : start });
    this.taskId = task.id;

    const conflicts = loose ? await this.#carryIn(loose, start) : [];
    if (start !== tip) conflicts.push(...(await this.catchUp(tip)));
    return [
      `You are on its branch, ${branch}.`,
      earlier && 'The branch holds earlier work on this task: read it before you go on.',
      loose && 'What you changed outside a task was carried into this one, and will land with it.',
      conflicts.length > 0 &&
        `Bringing the branch up to date left conflicts. Resolve them first: ${conflicts.join(', ')}`,
    ].filter((remark) => typeof remark === 'string');
  }

  /** Commits the task's work. Undefined if HEAD has strayed from its branch. */
  async commit(taskId: string, message: string): Promise<string | undefined> {
    const { path } = this.folder;
    const head = await readHead(path);
    const ref = branchRef(this.branchOf(taskId));
    if (head.ref !== ref) return undefined;
    const { identity } = this.run.context;
    const commit = await commitAll(path, { head, ref, message, identity });
    return dropIncluded(this.run, path, { taskId, ref, commit, message });
  }

  /** Merges the team branch into the committed work, and names the conflicts. */
  catchUp(tip: string): Promise<string[]> {
    return this.#merge(tip, this.run.config.branch);
  }

  /** Lets go of a task that has landed as `commit`. */
  async advance(commit: string): Promise<void> {
    await this.#checkout({ detach: commit });
    this.taskId = undefined;
    this.#restsAt = commit;
  }

  /** Commits the task's work to its branch, and lets go of that. */
  async leave(): Promise<void> {
    if (!this.taskId) return;
    const saved = await this.#commitUnfinished(this.taskId);
    const tip = await this.run.tip();
    if (saved) await this.#checkout({ detach: tip });
    else await keepLoose(this.run, this.folder, tip, this.#restsAt);
    this.taskId = undefined;
  }

  /** Puts all that is in the worktree on a branch, and stays on its task. */
  async keep(): Promise<void> {
    if (!this.taskId) {
      await keepLoose(this.run, this.folder, await this.run.tip(), this.#restsAt);
    } else if (!(await mergeHead(this.folder.path))) {
      // In a merge, its owner will want the conflicts as it left them, and the branch holds the rest.
      await this.#commitUnfinished(this.taskId);
    }
  }

  /** With no task and nothing of its own, it shows the team branch. */
  async follow(): Promise<void> {
    if (this.taskId) return;
    const { path } = this.folder;
    const tip = await this.run.tip();
    if (tip === this.#followed) return;
    this.#followed = tip;
    const [head, changes] = await Promise.all([readHead(path), uncommitted(path)]);
    if (head.commit === tip || changes.length > 0) return;
    if (await isOrWasLanded(this.run, head.commit, tip)) await this.#checkout({ detach: tip });
  }

  async #carryIn(loose: string, start: string): Promise<string[]> {
    const conflicts = loose === start ? [] : await this.#merge(loose, 'work done outside a task');
    // The team branch is merged next, which needs this merge closed.
    if (this.taskId && conflicts.length > 0) {
      await this.commit(this.taskId, 'Carry in work done outside a task');
    }
    await dropLoose(this.run, this.folder.member);
    return conflicts;
  }

  #commitUnfinished(taskId: string): Promise<string | undefined> {
    return this.commit(taskId, `Unfinished work on #${taskId}`);
  }

  #checkout(target: Target): Promise<void> {
    return this.folder.move(() => checkout(this.folder.path, target));
  }

  #merge(commit: string, what: string): Promise<string[]> {
    const { identity } = this.run.context;
    return this.folder.move(() => mergeInto(this.folder.path, commit, `Merge ${what}`, identity));
  }
}
