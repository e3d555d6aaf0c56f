import { taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import { checkout, mergeInto, uncommitted, type CheckoutTarget } from '../../git/worktree/checkout';
import { commitAll, commitTree, mergeHead, readHead } from '../../git/commit/commit-all';
import { withParent } from '../../git/read/history';
import { listLeftovers, type Leftover } from '../../git/commit/leftover-kinds';
import { findLeftovers } from '../../git/commit/leftovers';
import { filesWithNewMarkers } from '../../git/commit/markers';
import { surveyWorktree } from '../../git/commit/survey';
import { branchRef, branchTip, moveRef, resolveCommit } from '../../git/refs';
import { joinedPins, pinAll } from '../../git/safety/pin';
import { showConflicts } from './marked-places';
import { droppedStart } from './former-tips';
import { paragraphs } from '../../lib/text';
import type { TeamBranch } from '../team-branch';
import { commitWork, type SavedWork } from './commit-work';
import type { WorktreeFiles } from './files';
import { LooseWork } from './loose';
import { bringBack, setAside, taskAsideFolder } from './set-aside';

/** What a worktree is told of the tasks. Whoever makes it keeps them. */
export interface WorktreeTasks {
  /** The task that its member has been told of, if it may write. */
  toldId: () => string | undefined;
  get: (id: string) => Task | undefined;
  /** Where the team branch has been, as work on the task `ownId` sees it. */
  formerTips: (ownId?: string) => string[];
  /** Stores whether the task's uncommitted work has gone with the folder, unknown to its owner. */
  setLost: (id: string, isLost: boolean) => Promise<void>;
}

/**
 * Where a worktree's HEAD is: on a task's branch while its member has that task, and detached
 * otherwise. Whatever is in the worktree is committed before it moves.
 */
export class WorktreeHead {
  /** The task whose branch it holds. */
  taskId: string | undefined;
  readonly #loose: LooseWork;
  #followed: string | undefined;

  constructor(
    private readonly files: WorktreeFiles,
    private readonly branch: TeamBranch,
    private readonly tasks: WorktreeTasks,
  ) {
    this.#loose = new LooseWork(files, branch, tasks.formerTips);
  }

  branchOf(taskId: string): string {
    return taskBranch(this.files.place.team, taskId);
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
    const kept = await resolveCommit(this.files.path, branchRef(branch));
    await this.#checkout({ branch, createAt: kept ? undefined : 'HEAD' });
  }

  /** Checks out the task's branch with the team branch merged in. The answer is for its owner. */
  async enter(task: Task): Promise<string[]> {
    const { files } = this;
    const branch = this.branchOf(task.id);
    await this.leave();
    const tip = await this.branch.tip();
    const [earlier, { commit: loose, wasClean }] = await Promise.all([
      branchTip(this.branch.repo, branch),
      this.#loose.keep(tip),
    ]);
    const aside = taskAsideFolder(files.place.asideFolder, task.id);
    // They go with the rest of the loose work, but must not be in the way of the checkout.
    if (!wasClean) await this.#setAside(await findLeftovers(files.path, ['HEAD']), task.id);
    const start = earlier ?? progressOf(task).mergeIn ?? loose ?? tip;
    await this.#checkout({ branch, createAt: earlier ? undefined : start });
    this.taskId = task.id;

    const conflicts = loose ? await this.#carryIn(loose, start) : [];
    if (start !== tip) conflicts.push(...(await this.catchUp(tip)));
    if (earlier) {
      // Its last owner may have left some unresolved.
      const marked = await filesWithNewMarkers(files.path, tip, 'HEAD');
      conflicts.push(...marked.filter((file) => !conflicts.includes(file)));
    }
    const stuck = await bringBack(aside, files.path);
    return [
      `You are on its branch, ${branch}.`,
      earlier && 'The branch holds earlier work on this task: read it before you go on.',
      loose && 'What you changed outside a task was carried into this one, and will land with it.',
      stuck.length > 0 &&
        `Earlier work on this task made other versions of ${stuck.join(', ')}, which were never committed. They are in ${aside}.`,
      conflicts.length > 0 &&
        paragraphs(
          `Bringing the branch up to date left conflicts. Resolve them first: ${conflicts.join(', ')}`,
          await showConflicts(files.path, conflicts),
        ),
    ].filter((remark) => typeof remark === 'string');
  }

  /** Commits the task's work. Undefined if HEAD has strayed from its branch. */
  async commit(taskId: string, message: string): Promise<SavedWork | undefined> {
    const { files } = this;
    const survey = await surveyWorktree(files.path);
    if (survey.head.ref !== branchRef(this.branchOf(taskId))) return undefined;
    const task = this.tasks.get(taskId);
    const saved = await commitWork(files.path, {
      survey,
      message,
      tip: await this.branch.tip(),
      formerTips: this.tasks.formerTips(taskId),
      progress: task ? progressOf(task) : {},
      identity: this.branch.identity,
    });
    if (saved.purged.length > 0) {
      const text = `#${taskId} had committed ${saved.purged.join(', ')}. Its commits were joined into one without that.`;
      this.files.warn(text);
    }
    return saved;
  }

  /** Merges the team branch into the committed work, and names the conflicts. */
  async catchUp(tip: string): Promise<string[]> {
    const { files, taskId } = this;
    const { name: branch, identity } = this.branch;
    const task = this.tasks.get(taskId ?? '');
    const former = this.tasks.formerTips(taskId);
    const mergeIn = task && progressOf(task).mergeIn;
    const start = task && (await droppedStart(files.path, 'HEAD', tip, former, mergeIn));
    if (!start) return this.#merge(tip, branch);

    // What the user took off the team branch must stay off, so only the task's own changes go on.
    const conflicts = await this.#merge(await withParent(files.path, tip, start), branch);
    const [head, ref] = [await readHead(files.path), branchRef(this.branchOf(task.id))];
    const work = { message: task.subject, identity };
    const except = (await findLeftovers(files.path, ['HEAD', tip])).map(({ name }) => name);
    const merged = await commitAll(files.path, { ...work, head, ref, except });
    const tree = `${merged}^{tree}`;
    const parents = mergeIn ? [tip, mergeIn] : [tip];
    const commit = await commitTree(files.path, { ...work, tree, parents });
    await pinAll(this.branch.repo, joinedPins(branch), [merged]);
    await moveRef(files.path, ref, commit, merged, 'kumiki: follow the team branch');
    return conflicts;
  }

  /** Lets go of a task that has landed as `commit`. */
  async advance(commit: string): Promise<void> {
    await this.#checkout({ detach: commit });
    this.taskId = undefined;
    this.#loose.restsAt = commit;
  }

  /** Commits the task's work to its branch, and lets go of that. */
  async leave(): Promise<void> {
    if (!this.taskId) return;
    const saved = await this.#commitUnfinished(this.taskId);
    const tip = await this.branch.tip();
    if (!saved) await this.#loose.keep(tip);
    const leftovers = saved?.leftovers ?? (await findLeftovers(this.files.path, ['HEAD']));
    const aside = await this.#setAside(leftovers, this.taskId);
    if (aside) {
      const text = `Not committed with #${this.taskId}, and kept for its next owner: ${aside}.`;
      this.files.warn(text);
    }
    if (saved) await this.#checkout({ detach: tip });
    this.taskId = undefined;
  }

  /** Puts all that is in the worktree on a branch, and stays on its task. */
  async keep(): Promise<void> {
    if (!this.taskId) {
      await this.#loose.keep(await this.branch.tip());
    } else if (!(await mergeHead(this.files.path))) {
      // In a merge, its owner will want the conflicts as it left them, and the branch holds the rest.
      const saved = await this.#commitUnfinished(this.taskId);
      if (!saved?.leftovers.length) return;
      const text = `Not committed with #${this.taskId}, and still in ${this.files.path}: ${listLeftovers(saved.leftovers)}.`;
      this.files.warn(text);
    }
  }

  /** With no task and nothing of its own, it shows the team branch. */
  async follow(): Promise<void> {
    if (this.taskId) return;
    const { path } = this.files;
    const tip = await this.branch.tip();
    if (tip === this.#followed) return;
    this.#followed = tip;
    const [head, changes] = await Promise.all([readHead(path), uncommitted(path)]);
    if (head.commit === tip || changes.length > 0) return;
    if (await this.#loose.isOrWasLanded(head.commit, tip)) await this.#checkout({ detach: tip });
  }

  async #carryIn(loose: string, start: string): Promise<string[]> {
    const conflicts = loose === start ? [] : await this.#merge(loose, 'work done outside a task');
    // The team branch is merged next, which needs this merge closed.
    if (this.taskId && conflicts.length > 0) {
      await this.commit(this.taskId, 'Carry in work done outside a task');
    }
    await this.#loose.drop();
    return conflicts;
  }

  /** Says what went where. A dependency folder stays, as it serves the worktree and not the task. */
  async #setAside(leftovers: Leftover[], taskId: string): Promise<string | undefined> {
    const own = leftovers.filter(({ kind }) => kind !== 'dependencies');
    if (own.length === 0) return undefined;
    const aside = taskAsideFolder(this.files.place.asideFolder, taskId);
    await setAside(this.files.path, own, aside);
    return `${listLeftovers(own)}, in ${aside}`;
  }

  #commitUnfinished(taskId: string): Promise<SavedWork | undefined> {
    return this.commit(taskId, `Unfinished work on #${taskId}`);
  }

  #checkout(target: CheckoutTarget): Promise<void> {
    return this.files.move(() => checkout(this.files.path, target));
  }

  #merge(commit: string, what: string): Promise<string[]> {
    const { identity } = this.branch;
    return this.files.move(() => mergeInto(this.files.path, commit, what, identity));
  }
}
