import PQueue from 'p-queue';
import { KumikiError, messageOf } from '../../../shared/errors';
import { taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import type { Bench } from '../../agent/workshop';
import { checkout, mergeInto, uncommitted } from '../../git/checkout';
import { commitAll, mergeHead, readHead } from '../../git/commit-all';
import { branchRef, isAncestor, resolveCommit } from '../../git/refs';
import { setProgress } from '../landing/progress';
import { accessOf, roleOf } from '../member/access';
import { worktreeOf } from '../roster';
import type { Run } from '../run';
import { Folder } from './folder';
import { dropLoose, keepLoose } from './loose';
import { runSetup } from './setup';

/**
 * One member's worktree. It is on a task's branch while its member has that task, and detached
 * otherwise. Whatever is in it is committed before it moves. Its steps run one at a time.
 */
export class Workspace {
  readonly path: string;
  readonly bench: Bench;
  /** The task whose branch it holds. */
  taskId: string | undefined;
  /** The commit of the team branch that its last landing left it at. */
  restsAt: string | undefined;

  readonly #folder: Folder;
  readonly #steps = new PQueue({ concurrency: 1 });
  #setupDue = true;
  #followed: string | undefined;

  constructor(
    private readonly run: Run,
    readonly name: string,
  ) {
    const { host, workshop, identity } = run.context;
    const member = run.member(name);
    this.path = member?.cwd ?? worktreeOf(host, run.config.name, name);
    this.#folder = new Folder(run, name, this.path);
    this.bench = workshop.bench({
      name,
      cwd: this.path,
      readOnly: member?.readOnly ?? false,
      only: member && roleOf(run, member)?.tools,
      env: {
        ...identity,
        KUMIKI_TEAM: run.config.name,
        KUMIKI_AGENT: name,
        ...(member?.port && { KUMIKI_PORT: String(member.port) }),
      },
      access: () => ({ ...accessOf(run, name), branch: this.taskId && this.#branch(this.taskId) }),
    });
  }

  /** Makes the worktree if it is not there, and learns which task it holds. */
  open(): Promise<void> {
    return this.#step(() => Promise.resolve());
  }

  async openIfThere(): Promise<void> {
    if (await this.#folder.exists()) await this.open();
  }

  /** Readies it for a tool call. It throws once if work has gone with the folder. */
  ready(signal: AbortSignal): Promise<void> {
    return this.#step(async () => {
      if (!this.taskId) await this.#follow();
      await this.#setUp(signal);
      await this.#reportLoss();
    });
  }

  /** Starts the slow part of `ready` early. */
  warm(signal: AbortSignal): Promise<void> {
    return this.#step(() => this.#setUp(signal));
  }

  /** Checks out the task's branch with the team branch merged in. The answer is for its owner. */
  enter(task: Task): Promise<string[]> {
    return this.#step(async () => {
      const { root } = this.run.context.repo;
      const branch = this.#branch(task.id);
      await this.#leave();
      const [tip, earlier] = await Promise.all([
        this.run.tip(),
        resolveCommit(root, branchRef(branch)),
      ]);
      const loose = await keepLoose(this.run, this, tip);
      const start = earlier ?? progressOf(task).mergeIn ?? loose ?? tip;
      await this.#move(() =>
        checkout(this.path, { branch, createAt: earlier ? undefined : start }),
      );
      this.taskId = task.id;

      const remarks = [`You are on its branch, ${branch}.`];
      if (earlier)
        remarks.push('The branch holds earlier work on this task: read it before you go on.');
      if (loose)
        remarks.push(
          'What you changed outside a task was carried into this one, and will land with it.',
        );
      const conflicts =
        loose && loose !== start ? await this.#merge(loose, 'work done outside a task') : [];
      if (conflicts.length > 0) await this.#commit(task.id, 'Carry in work done outside a task');
      if (loose) await dropLoose(this.run, this.name);
      if (start !== tip) conflicts.push(...(await this.#merge(tip, this.run.config.branch)));
      if (conflicts.length > 0) {
        remarks.push(
          `Bringing the branch up to date left conflicts. Resolve them first: ${conflicts.join(', ')}`,
        );
      }
      return remarks;
    });
  }

  /** Commits the task's work to its branch. */
  save(task: Task, message: string): Promise<string> {
    return this.#step(async () => {
      await this.#reportLoss();
      const commit = await this.#commit(task.id, message);
      if (commit) return commit;
      const branch = this.#branch(task.id);
      throw new KumikiError(
        'refused',
        `The worktree is not on ${branch}. Finish or abort any rebase, bring the work to that branch, and try again.`,
      );
    });
  }

  /** Merges the team branch into the saved work, and names the conflicts. */
  catchUp(tip: string): Promise<string[]> {
    return this.#step(() => this.#merge(tip, this.run.config.branch));
  }

  /** Shows `commit` while `look` runs, then returns to the saved work. */
  visit<Result>(commit: string, signal: AbortSignal, look: () => Promise<Result>): Promise<Result> {
    return this.#step(() => {
      signal.throwIfAborted();
      return this.#folder.visit(commit, async () => {
        this.#setupDue = true;
        await this.#setUp(signal);
        this.#setupDue = true;
        return look();
      });
    });
  }

  /** Lets go of a task that has landed as `commit`. */
  advance(commit: string): Promise<void> {
    return this.#step(async () => {
      await this.#move(() => checkout(this.path, { detach: commit }));
      this.taskId = undefined;
      this.restsAt = commit;
    });
  }

  /** Commits the task's work to its branch, and lets go of that. */
  leave(): Promise<void> {
    return this.#step(() => this.#leave());
  }

  /** Puts all that is in it on a branch, for the end of a run. It stays on its task. */
  async park(): Promise<void> {
    if (!(await this.#folder.exists())) return;
    await this.#step(async () => {
      // Its owner will want the conflicts as it left them, and the branch holds the rest.
      if (this.taskId && (await mergeHead(this.path))) return;
      if (this.taskId && (await this.#commit(this.taskId, `Unfinished work on #${this.taskId}`)))
        return;
      if (!this.taskId) await keepLoose(this.run, this, await this.run.tip());
    });
  }

  /** The same, for a member that leaves the team. */
  async vacate(): Promise<void> {
    try {
      await this.leave();
    } finally {
      // Even if its work cannot be committed, the next owner needs the branch.
      if (this.taskId) await this.#folder.detach();
    }
    await this.park();
  }

  reportLeftovers(error: unknown): void {
    const text = `What is left in ${this.path} could not be committed, and stays there. ${messageOf(error)}`;
    this.run.notice({ level: 'warning', member: this.name, text });
  }

  close(): Promise<void> {
    return this.bench.close();
  }

  #step<Result>(act: () => Promise<Result>): Promise<Result> {
    return this.#steps.add(async () => {
      const duty = this.run.members.get(this.name)?.duty.task;
      // Stored first: a crash must not let a task pass for done with its work gone.
      if (duty && !this.#readOnly && !(await this.#folder.exists())) {
        await setProgress(this.run, duty.id, { worktreeLost: true });
      }
      const ref = await this.#folder.ensure();
      if (ref) await this.#findTask(ref, duty?.id);
      return act();
    });
  }

  /** For a folder that was just made or opened, with HEAD at `ref`. */
  async #findTask(ref: string, duty: string | undefined): Promise<void> {
    this.#setupDue = true;
    this.#followed = undefined;
    const prefix = branchRef(this.#branch(''));
    this.taskId = ref.startsWith(prefix) ? ref.slice(prefix.length) : undefined;
    if (this.taskId || !duty || this.#readOnly) return;
    // Otherwise its member has moved HEAD, and is told so when it completes the task.
    this.taskId = duty;
    if (!this.#isLost) return;
    const branch = this.#branch(duty);
    const kept = await resolveCommit(this.path, branchRef(branch));
    await this.#move(() => checkout(this.path, { branch, createAt: kept ? undefined : 'HEAD' }));
  }

  get #isLost(): boolean {
    const task = this.run.board.tasks.get(this.taskId ?? '');
    return task !== undefined && progressOf(task).worktreeLost === true;
  }

  async #reportLoss(): Promise<void> {
    if (!this.taskId || !this.#isLost) return;
    await setProgress(this.run, this.taskId, { worktreeLost: undefined });
    throw new KumikiError(
      'refused',
      'Not done: your worktree was removed, and has been made again from your task’s branch. Anything uncommitted is gone, so look at what is there before you go on.',
    );
  }

  async #leave(): Promise<void> {
    if (!this.taskId) return;
    const saved = await this.#commit(this.taskId, `Unfinished work on #${this.taskId}`);
    const tip = await this.run.tip();
    if (saved) await this.#move(() => checkout(this.path, { detach: tip }));
    else await keepLoose(this.run, this, tip);
    this.taskId = undefined;
  }

  /** Undefined if HEAD has strayed from the task's branch. */
  async #commit(taskId: string, message: string): Promise<string | undefined> {
    const [head, ref] = [await readHead(this.path), branchRef(this.#branch(taskId))];
    if (head.ref !== ref) return undefined;
    return commitAll(this.path, { head, ref, message, identity: this.run.context.identity });
  }

  /** With no task and nothing of its own, it shows the team branch. */
  async #follow(): Promise<void> {
    const tip = await this.run.tip();
    if (tip === this.#followed) return;
    this.#followed = tip;
    const [head, changes] = await Promise.all([readHead(this.path), uncommitted(this.path)]);
    if (head.commit === tip || changes.length > 0) return;
    if (await isAncestor(this.path, head.commit, tip))
      await this.#move(() => checkout(this.path, { detach: tip }));
  }

  async #setUp(signal: AbortSignal): Promise<void> {
    if (!this.#setupDue || this.#readOnly) return;
    await runSetup(this.run, this, signal);
    this.#setupDue = false;
  }

  #merge(commit: string, what: string): Promise<string[]> {
    return this.#move(() =>
      mergeInto(this.path, commit, `Merge ${what}`, this.run.context.identity),
    );
  }

  #move<Result>(act: () => Promise<Result>): Promise<Result> {
    this.#setupDue = true;
    return this.#folder.move(act);
  }

  #branch(taskId: string): string {
    return taskBranch(this.run.config.name, taskId);
  }

  get #readOnly(): boolean {
    return this.run.member(this.name)?.readOnly ?? false;
  }
}
