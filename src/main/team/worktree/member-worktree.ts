import { KumikiError, messageOf } from '../../../shared/errors';
import { progressOf, type Task } from '../../../shared/task';
import type { CommandRunner } from '../../exec/command-runner';
import { restoreFrom } from '../../git/worktree/checkout';
import { KeyedMutex } from '../../lib/concurrency';
import type { TeamBranch } from '../team-branch';
import type { SavedWork } from './commit-work';
import type { WorktreeFiles } from './files';
import { WorktreeHead, type WorktreeTasks } from './head';
import type { WorktreeSetup } from './setup';
import { vetSubmodules } from './submodules';

/** One member's worktree. Its steps run one at a time, each in a folder that is there and whole. */
export class MemberWorktree {
  readonly name: string;
  readonly path: string;

  readonly #head: WorktreeHead;
  readonly #steps = new KeyedMutex();
  /** How things stood when setup was last settled. */
  #setUpAt: string | undefined;

  constructor(
    private readonly files: WorktreeFiles,
    readonly runner: CommandRunner,
    private readonly branch: TeamBranch,
    private readonly setup: WorktreeSetup,
    private readonly tasks: WorktreeTasks,
  ) {
    this.name = files.place.member;
    this.path = files.path;
    this.#head = new WorktreeHead(files, branch, tasks);
  }

  /** The task whose branch it holds. */
  get checkedOutTaskId(): string | undefined {
    return this.#head.taskId;
  }

  /** Makes the worktree if it is not there, and learns which task it holds. */
  open(): Promise<void> {
    return this.#step(() => Promise.resolve());
  }

  async openIfThere(): Promise<void> {
    if (await this.files.exists()) await this.open();
  }

  /** Readies it for a tool call. It throws once if work has gone with the folder. */
  ready(signal: AbortSignal): Promise<void> {
    return this.#step(async () => {
      const { scratchOf } = this.files;
      if (scratchOf && scratchOf !== (await this.branch.tip())) await this.files.endScratch();
      await this.#head.follow();
      await this.#setUp(signal);
      await this.#reportLoss();
    });
  }

  /** Readies the lead's for a command that may need packages, and may change files. */
  startScratch(signal: AbortSignal): Promise<void> {
    return this.#step(async () => {
      await this.files.startScratch();
      await this.#setUp(signal);
    });
  }

  /** Throws away what such commands changed. */
  async endScratch(): Promise<void> {
    if (this.files.scratchOf) await this.#step(() => this.files.endScratch());
  }

  /** Starts the slow part of `ready` early. */
  warm(signal: AbortSignal): Promise<void> {
    return this.#step(() => this.#setUp(signal));
  }

  /** Moves it to the team branch, unless it has a task or anything of its own. */
  async follow(): Promise<void> {
    if (this.#head.taskId || this.files.scratchOf || !(await this.files.exists())) return;
    await this.#step(() => this.#head.follow());
  }

  enter(task: Task): Promise<string[]> {
    return this.#step(() => this.#head.enter(task));
  }

  /** Commits the task's work to its branch. New files in `submodules` are no part of that. */
  save(task: Task, message: string): Promise<SavedWork & { submodules: string[] }> {
    return this.#step(async () => {
      await this.#reportLoss();
      const submodules = await vetSubmodules(this.path, this.runner, this.branch);
      const saved = await this.#head.commit(task.id, message);
      if (saved) return { ...saved, submodules };
      throw new KumikiError(
        'refused',
        `The worktree is not on ${this.#head.branchOf(task.id)}. Finish or abort any rebase, bring the work to that branch, and try again.`,
      );
    });
  }

  /** Makes these files as `commit` has them. */
  restore(commit: string, paths: string[]): Promise<void> {
    return this.#step(() => restoreFrom(this.path, commit, paths));
  }

  catchUp(tip: string): Promise<string[]> {
    return this.#step(() => this.#head.catchUp(tip));
  }

  advance(commit: string): Promise<void> {
    return this.#step(() => this.#head.advance(commit));
  }

  leave(): Promise<void> {
    return this.#step(() => this.#head.leave());
  }

  /** Puts all that is in it on a branch, for the end of a run. It stays on its task. */
  async keep(): Promise<void> {
    await this.endScratch();
    if (await this.files.exists()) await this.#step(() => this.#head.keep());
  }

  /** The same, for a member that leaves the team. */
  async vacate(): Promise<void> {
    try {
      await this.leave();
    } finally {
      // Even if its work cannot be committed, the next owner needs the branch.
      if (this.#head.taskId) await this.files.detach();
    }
    await this.keep();
  }

  reportLeftovers(error: unknown): void {
    const text = `What is left in ${this.path} could not be committed, and stays there. ${messageOf(error)}`;
    this.files.warn(text);
  }

  close(): Promise<void> {
    return this.runner.close();
  }

  #step<Result>(act: () => Promise<Result>): Promise<Result> {
    return this.#steps.take(async () => {
      const told = this.tasks.toldId();
      // Stored first: a crash must not let a task pass for done with its work gone.
      if (told && !(await this.files.exists())) {
        await this.tasks.setLost(told, true);
      }
      const ref = await this.files.ensure();
      if (ref) this.#head.found(ref);
      if (ref && told && !this.#head.taskId) {
        this.#head.taskId = told;
        // If it is not lost, its member has moved HEAD, and is told so when it completes the task.
        if (this.#isLost) await this.#head.returnTo(told);
      }
      return act();
    });
  }

  get #isLost(): boolean {
    const task = this.tasks.get(this.#head.taskId ?? '');
    return task !== undefined && progressOf(task).worktreeLost === true;
  }

  async #reportLoss(): Promise<void> {
    if (!this.#head.taskId || !this.#isLost) return;
    await this.tasks.setLost(this.#head.taskId, false);
    throw new KumikiError(
      'refused',
      'Not done: your worktree was removed, and has been made again from your task’s branch. Anything uncommitted is gone, so look at what is there before you go on.',
    );
  }

  async #setUp(signal: AbortSignal): Promise<void> {
    const now = `${this.files.moves} ${this.setup.key}`;
    if (this.#setUpAt === now || (this.files.place.readOnly && !this.files.scratchOf)) return;
    if (await this.setup.run(this, signal, this.#setUpAt === undefined)) this.#setUpAt = now;
  }
}
