import { isDeepStrictEqual } from 'node:util';
import { KumikiError } from '../../../shared/errors';
import { progressOf, type Progress } from '../../../shared/task';
import { touchedSince } from '../../git/worktree/checkout';
import { mergeTree } from '../../git/merge-tree';
import { withParent } from '../../git/read/history';
import { branchRef } from '../../git/refs';
import { snapshotWorktree } from '../../git/commit/snapshot';
import { coalesced } from '../../lib/concurrency';
import type { ActivityLog } from '../activity-log';
import type { Background } from '../background';
import type { LiveConfig } from '../live-config';
import type { Mailer } from '../mail/mailer';
import type { Board } from '../tasks/board';
import type { TeamBranch } from '../team-branch';
import { droppedStart, formerTips } from '../worktree/former-tips';
import type { MemberWorktree } from '../worktree/member-worktree';

const MAIL_PREFIX = 'collision:';

interface Work {
  taskId: string;
  owner: string;
  path: string;
  /** Both are found when first needed, and dropped when the files may have changed. */
  files?: Set<string>;
  commit?: string;
  /** By the other task's id. */
  conflicts: Map<string, string[]>;
  /** The tasks that its owner has been warned of. The card shows how the files change after that. */
  told: Set<string>;
}

/** Warns when the work of two running tasks, committed or not, would conflict. */
export class Collisions {
  readonly #work = new Map<string, Work>();
  readonly #stale = new Set<Work>();
  #pass: Promise<void> | undefined;

  constructor(
    private readonly branch: TeamBranch,
    private readonly board: Board,
    private readonly config: LiveConfig,
    private readonly mailer: Mailer,
    private readonly activity: ActivityLog,
    private readonly background: Background,
  ) {}

  /** A member may have changed files. `commit` holds its work if that has just been saved. */
  touched({ name: owner, path, checkedOutTaskId: taskId }: MemberWorktree, commit?: string): void {
    if (!taskId) return;
    const work: Work = this.#work.get(taskId) ?? {
      taskId,
      owner,
      path,
      conflicts: new Map(),
      told: new Set(),
    };
    Object.assign(work, { owner, path, commit });
    if (!commit) work.files = undefined;
    this.#work.set(taskId, work);
    if (commit && work.files) return;
    this.#stale.add(work);
    const pass = this.#compareStale();
    this.#pass = pass.catch(() => undefined);
    this.background.track(pass);
  }

  /** Every change so far has been looked at, and its warnings sent. */
  async settled(): Promise<void> {
    await this.#pass;
  }

  /** The task has landed or been given up, so nothing collides with it any more. */
  async forget(taskId: string): Promise<void> {
    this.#drop(taskId);
    await this.#withdraw(taskId);
  }

  #drop(taskId: string): void {
    const gone = this.#work.get(taskId);
    if (!gone) return;
    this.#work.delete(taskId);
    this.#stale.delete(gone);
    for (const other of this.#work.values()) {
      if (other.conflicts.delete(taskId)) this.background.track(this.#show(other));
    }
    gone.conflicts.clear();
    this.background.track(this.#show(gone));
  }

  /** A warning that nobody has read yet would now only mislead. */
  #withdraw(taskId: string): Promise<void> {
    return this.mailer.withdraw(
      (id) => id.startsWith(MAIL_PREFIX) && id.split(':').includes(taskId),
    );
  }

  /** One pass takes what is stale at its start, so that a busy team cannot hold up a landing. */
  readonly #compareStale = coalesced(async () => {
    const batch = [...this.#stale];
    this.#stale.clear();
    for (const work of batch) await this.#compare(work).catch(unlessGit);
  });

  async #compare(work: Work): Promise<void> {
    for (const other of this.#work.values()) {
      if (other === work || !this.#work.has(work.taskId) || this.background.signal.aborted) {
        continue;
      }
      const theirs = await this.#files(other);
      const ours = theirs.size > 0 ? await this.#files(work) : [];
      const shared = [...ours].filter((file) => theirs.has(file));
      const files = shared.length > 0 ? await this.#conflicts(work, other, shared) : [];
      if (isDeepStrictEqual(files, work.conflicts.get(other.taskId) ?? [])) continue;
      if (!this.#work.has(work.taskId) || !this.#work.has(other.taskId)) continue;
      await Promise.all([this.#warn(work, other, files), this.#warn(other, work, files)]);
    }
  }

  async #files(work: Work): Promise<Set<string>> {
    return (work.files ??= new Set(await touchedSince(work.path, branchRef(this.branch.name))));
  }

  /** Only among `shared`: the two may also differ in what has landed since each began. */
  async #conflicts(a: Work, b: Work, shared: string[]): Promise<string[]> {
    const ours = (a.commit ??= await snapshotWorktree(a.path));
    const theirs = (b.commit ??= await snapshotWorktree(b.path));
    const { root } = this.branch.repo;
    const [ourStart, theirStart] = await Promise.all([
      this.#droppedStart(a.taskId, ours),
      this.#droppedStart(b.taskId, theirs),
    ]);
    // As in a landing, only what it changed since then is its own.
    const { conflicts } = await mergeTree(
      root,
      theirStart && !ourStart ? await withParent(root, ours, theirStart) : ours,
      ourStart ? await withParent(root, theirs, ourStart) : theirs,
    );
    return conflicts.filter((file) => shared.includes(file));
  }

  /** Where the work began, if that commit has since left the team branch, as by a take-back. */
  #droppedStart(taskId: string, commit: string): Promise<string | undefined> {
    const { branch, board, config } = this;
    const task = board.tasks.get(taskId);
    const former = formerTips(config.current, board.all, taskId);
    const mergeIn = task && progressOf(task).mergeIn;
    return droppedStart(branch.repo.root, commit, branchRef(branch.name), former, mergeIn);
  }

  async #warn(work: Work, other: Work, files: string[]): Promise<void> {
    const isNew = files.length > 0 && !work.told.has(other.taskId);
    if (files.length > 0) work.conflicts.set(other.taskId, files);
    else work.conflicts.delete(other.taskId);
    await this.#show(work);
    if (!isNew) return;
    work.told.add(other.taskId);
    const list = files.join(', ');
    this.activity.record(work.taskId, work.owner, `collides with #${other.taskId} in ${list}`);
    await this.mailer.tell(
      work.owner,
      `${MAIL_PREFIX}${work.taskId}:${other.taskId}`,
      `Collision warning: your work on #${work.taskId} and ${other.owner}'s on #${other.taskId} would conflict in ${list}. Whoever lands second resolves it, so keep your change there small, or agree on it with ${other.owner}.`,
      { quiet: true },
    );
    // One of them may have landed while the warning was on its way.
    for (const { taskId } of [work, other]) {
      if (!this.#work.has(taskId)) await this.#withdraw(taskId);
    }
  }

  async #show({ taskId, conflicts }: Work): Promise<void> {
    const list = [...conflicts].map(([id, files]) => ({ taskId: id, files }));
    const collisions: Progress['collisions'] = list.length > 0 ? list : undefined;
    const task = this.board.tasks.get(taskId);
    if (!task || isDeepStrictEqual(progressOf(task).collisions, collisions)) return;
    await this.board.showProgress(taskId, { collisions });
  }
}

/** A worktree can change or go while it is read. A warning is only advice; the landing decides. */
function unlessGit(error: unknown): void {
  if (!(error instanceof KumikiError)) throw error;
}
