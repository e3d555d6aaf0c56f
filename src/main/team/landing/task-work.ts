import { KumikiError } from '../../../shared/errors';
import { taskBranch } from '../../../shared/names';
import { progressOf, type Task } from '../../../shared/task';
import { areUnmarked } from '../../git/commit/markers';
import { changedFiles } from '../../git/read/diff';
import { branchRef, moveRef, resolveCommit } from '../../git/refs';
import { joinedPins, pinAll } from '../../git/safety/pin';
import { checkoutsOf } from '../../git/worktree/admin';
import type { LiveConfig } from '../live-config';
import type { Board } from '../tasks/board';
import type { TeamBranch } from '../team-branch';
import { formerTips } from '../worktree/former-tips';
import type { MemberWorktree } from '../worktree/member-worktree';
import { requireNothingAside } from '../worktree/set-aside';
import { changeOf, type TaskChange } from './change';
import { commitMessageOf } from './commit-message';
import { TEST_MARKS, testMarks } from './check/definition/test-files';
import { refusalFor, withAsked } from './gates/leftovers';

/** Puts a task's work in a commit and reads it, and notes on the task what the user should see. */
export class TaskWork {
  /** The submodules whose untracked files have been reported, by path. */
  readonly #reported = new Set<string>();

  constructor(
    private readonly board: Board,
    private readonly branch: TeamBranch,
    private readonly config: LiveConfig,
    /** The team's, for leftovers. */
    private readonly asideFolder: string,
    /** Tells both the member and the user. */
    private readonly warn: (member: string, mailId: string, text: string) => Promise<unknown>,
  ) {}

  /** Nothing if the task has no branch. It refuses work that has leftovers. */
  async save(task: Task, holder?: MemberWorktree): Promise<{ commit: string } | undefined> {
    const { mergeIn, leftovers: asked } = progressOf(task);
    if (!holder) {
      await requireNothingAside(this.asideFolder, task.id);
      const ref = branchRef(taskBranch(this.config.current.name, task.id));
      const commit = (await resolveCommit(this.branch.repo.root, ref)) ?? mergeIn;
      return commit ? { commit } : undefined;
    }
    const saved = await holder.save(task, commitMessageOf(task));
    await this.#warnOfNewFiles(task, holder, saved.submodules);
    if (saved.separated?.length) {
      throw new KumikiError(
        'refused',
        `A conflict's ======= or ||||||| line is left in ${saved.separated.join(', ')}. Take it out unless it belongs there, then complete #${task.id} again.`,
      );
    }
    const marks = saved.meant.map((path) => ({ kind: 'leftover' as const, path }));
    await this.board.setMarks(task.id, ['leftover'], marks);
    if (saved.leftovers.length === 0) return saved;
    await this.board.setProgress(task.id, { leftovers: withAsked(asked, saved.leftovers) });
    throw refusalFor(task.id, saved.leftovers);
  }

  /** `own` is less than `change` if the task merges a branch in: what it does to that branch's files. */
  async read(
    task: Task,
    saved: { commit: string },
    holder?: MemberWorktree,
  ): Promise<Record<'change' | 'own', TaskChange>> {
    const { root } = this.branch.repo;
    const { mergeIn } = progressOf(task);
    const change = await changeOf(root, await this.branch.tip(), saved);
    change.isUnmarked = holder && (await areUnmarked(holder.path, change.files));
    const since = mergeIn && (await changedFiles(root, mergeIn, change.commit));
    const edited = since && new Set(since.map(({ path }) => path));
    const own = {
      ...change,
      files: change.files.filter(({ path }) => !edited || edited.has(path)),
    };
    await this.board.setMarks(task.id, TEST_MARKS, await testMarks(root, own));
    return { change, own };
  }

  /** Moves its branch to the commit that landed, so that git too sees it as merged. */
  async landedAs({ id }: Task, { commit, message }: TaskChange, landed: string): Promise<void> {
    const { repo } = this.branch;
    const name = taskBranch(this.config.current.name, id);
    if (landed === commit || (await checkoutsOf(repo, name)).length > 0) return;
    // With a `message` it is one commit of Kumiki's, which no worktree's reflog names.
    if (!message) await pinAll(repo, joinedPins(this.branch.name), [commit]);
    await moveRef(repo.root, branchRef(name), landed, commit, 'kumiki: landed');
  }

  between(commit: string, later: { commit: string }): Promise<TaskChange> {
    return changeOf(this.branch.repo.root, commit, { commit: later.commit });
  }

  formerTips(task: Task): string[] {
    return formerTips(this.config.current, this.board.all, task.id);
  }

  async #warnOfNewFiles(
    { id }: Task,
    { name, path }: MemberWorktree,
    submodules: string[],
  ): Promise<void> {
    const fresh = submodules.filter((one) => !this.#reported.has(`${path}/${one}`));
    if (fresh.length === 0) return;
    for (const one of fresh) this.#reported.add(`${path}/${one}`);
    const text = `New files inside a submodule do not land: ${fresh.join(', ')}. They stay in ${path}, and the check does not see them, so #${id} cannot rely on them.`;
    await this.warn(name, `submodules:${id}:${fresh.join()}`, text);
  }
}
