import { KumikiError, messageOf } from '../../../shared/errors';
import { progressOf, type Task } from '../../../shared/task';
import type { CommandRunner } from '../../exec/command-runner';
import { restoreFrom } from '../../git/worktree/restore';
import { KeyedMutex } from '../../lib/concurrency';
import { refusalFor, withAsked } from '../landing/gates/leftovers';
import { accessOf } from '../access';
import { worktreeOf } from '../roster';
import type { Run } from '../run/run';
import type { SavedWork } from './commit-work';
import { WorktreeFiles } from './files';
import { WorktreeHead } from './head';
import { runSetup } from './setup';
import { vetSubmodules } from './submodules';

/** One member's worktree. Its steps run one at a time, each in a folder that is there and whole. */
export class MemberWorktree {
  readonly path: string;
  readonly runner: CommandRunner;

  readonly #folder: WorktreeFiles;
  readonly #position: WorktreeHead;
  readonly #steps = new KeyedMutex();
  /** How things stood when setup was last settled. */
  #setUpAt: string | undefined;
  /** The submodules whose untracked files have been reported. */
  readonly #reported = new Set<string>();

  constructor(
    private readonly run: Run,
    readonly name: string,
  ) {
    const { host, sandbox, identity } = run.context;
    const member = run.member(name);
    this.path = member?.cwd ?? worktreeOf(host.home, run.config.name, name);
    this.#folder = new WorktreeFiles(run, name, this.path);
    this.#position = new WorktreeHead(run, this.#folder);
    this.runner = sandbox.runner({
      name,
      cwd: this.path,
      readOnly: member?.readOnly ?? false,
      port: member?.port,
      env: identity,
      onBlocked: (command, blocked) =>
        run.track(run.grantOffers.report({ member: name, command }, blocked)),
      access: () => ({
        ...accessOf(run.config, name, run.members.get(name)?.assignment.toldTaskId),
        branch: this.taskId && this.#position.branchOf(this.taskId),
      }),
    });
  }

  /** The task whose branch it holds. */
  get taskId(): string | undefined {
    return this.#position.taskId;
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
      const { scratchOf } = this.#folder;
      if (scratchOf && scratchOf !== (await this.run.tip())) await this.#folder.endScratch();
      await this.#position.follow();
      await this.#setUp(signal);
      await this.#reportLoss();
    });
  }

  /** Readies the lead's for a command that may need packages, and may change files. */
  startScratch(signal: AbortSignal): Promise<void> {
    return this.#step(async () => {
      await this.#folder.startScratch();
      await this.#setUp(signal);
    });
  }

  /** Throws away what such commands changed. */
  async endScratch(): Promise<void> {
    if (this.#folder.scratchOf) await this.#step(() => this.#folder.endScratch());
  }

  /** Starts the slow part of `ready` early. */
  warm(signal: AbortSignal): Promise<void> {
    return this.#step(() => this.#setUp(signal));
  }

  enter(task: Task): Promise<string[]> {
    return this.#step(() => this.#position.enter(task));
  }

  /** Commits the task's work to its branch. */
  save(task: Task, message: string): Promise<SavedWork> {
    return this.#step(async () => {
      await this.#reportLoss();
      await this.#warnOfNewFiles(task, await vetSubmodules(this.run, this));
      const saved = await this.#position.commit(task.id, message);
      if (saved) return this.#unlessLeftovers(task, saved);
      throw new KumikiError(
        'refused',
        `The worktree is not on ${this.#position.branchOf(task.id)}. Finish or abort any rebase, bring the work to that branch, and try again.`,
      );
    });
  }

  /** Makes these files as `commit` has them. */
  restore(commit: string, paths: string[]): Promise<void> {
    return this.#step(() => restoreFrom(this.path, commit, paths));
  }

  catchUp(tip: string): Promise<string[]> {
    return this.#step(() => this.#position.catchUp(tip));
  }

  advance(commit: string): Promise<void> {
    return this.#step(() => this.#position.advance(commit));
  }

  leave(): Promise<void> {
    return this.#step(() => this.#position.leave());
  }

  /** Puts all that is in it on a branch, for the end of a run. It stays on its task. */
  async keep(): Promise<void> {
    await this.endScratch();
    if (await this.#folder.exists()) await this.#step(() => this.#position.keep());
  }

  /** The same, for a member that leaves the team. */
  async vacate(): Promise<void> {
    try {
      await this.leave();
    } finally {
      // Even if its work cannot be committed, the next owner needs the branch.
      if (this.taskId) await this.#folder.detach();
    }
    await this.keep();
  }

  reportLeftovers(error: unknown): void {
    const text = `What is left in ${this.path} could not be committed, and stays there. ${messageOf(error)}`;
    this.run.notice({ level: 'warning', member: this.name, text });
  }

  close(): Promise<void> {
    return this.runner.close();
  }

  #step<Result>(act: () => Promise<Result>): Promise<Result> {
    return this.#steps.take(async () => {
      const assignment = this.#readOnly
        ? undefined
        : this.run.members.get(this.name)?.assignment.toldTask;
      // Stored first: a crash must not let a task pass for done with its work gone.
      if (assignment && !(await this.#folder.exists())) {
        await this.run.board.setProgress(assignment.id, { worktreeLost: true });
      }
      const ref = await this.#folder.ensure();
      if (ref) this.#position.found(ref);
      if (ref && assignment && !this.taskId) {
        this.#position.taskId = assignment.id;
        // If it is not lost, its member has moved HEAD, and is told so when it completes the task.
        if (this.#isLost) await this.#position.returnTo(assignment.id);
      }
      return act();
    });
  }

  get #isLost(): boolean {
    const task = this.run.board.tasks.get(this.taskId ?? '');
    return task !== undefined && progressOf(task).worktreeLost === true;
  }

  async #reportLoss(): Promise<void> {
    if (!this.taskId || !this.#isLost) return;
    await this.run.board.setProgress(this.taskId, { worktreeLost: undefined });
    throw new KumikiError(
      'refused',
      'Not done: your worktree was removed, and has been made again from your task’s branch. Anything uncommitted is gone, so look at what is there before you go on.',
    );
  }

  async #unlessLeftovers(task: Task, saved: SavedWork): Promise<SavedWork> {
    const { leftovers, meant } = saved;
    const marks = meant.map((path) => ({ kind: 'leftover' as const, path }));
    await this.run.board.setMarks(task.id, ['leftover'], marks);
    if (leftovers.length === 0) return saved;
    const asked = withAsked(progressOf(task).leftovers, leftovers);
    await this.run.board.setProgress(task.id, { leftovers: asked });
    throw refusalFor(task.id, leftovers);
  }

  async #warnOfNewFiles({ id }: Task, submodules: string[]): Promise<void> {
    const fresh = submodules.filter((one) => !this.#reported.has(one));
    if (fresh.length === 0) return;
    for (const one of fresh) this.#reported.add(one);
    const text = `New files inside a submodule do not land: ${fresh.join(', ')}. They stay in ${this.path}, and the check does not see them, so #${id} cannot rely on them.`;
    this.run.notice({ level: 'warning', member: this.name, text });
    await this.run.tell(this.name, `submodules:${id}:${fresh.join()}`, text, { quiet: true });
  }

  async #setUp(signal: AbortSignal): Promise<void> {
    const now = `${this.#folder.moves} ${this.run.check.key}`;
    if (this.#setUpAt === now || (this.#readOnly && !this.#folder.scratchOf)) return;
    if (await runSetup(this.run, this, signal)) this.#setUpAt = now;
  }

  get #readOnly(): boolean {
    return this.run.member(this.name)?.readOnly ?? false;
  }
}
