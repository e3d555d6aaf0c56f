/**
 * A task is completed only while its work is on the team branch. If the user takes that off, the task
 * becomes theirs and pending, so that its dependents wait and nobody redoes it unasked. If the work
 * comes back, so does the completion. The same befalls a task whose file was edited to say
 * `completed` while its work had not landed.
 */
import { basename, dirname, join } from 'node:path';
import { failedWith } from '../../../shared/errors';
import { byId, openBlockers } from '../../../shared/graph';
import { SYSTEM, taskBranch, USER } from '../../../shared/names';
import {
  isLeftToUser,
  isTakenOff,
  progressOf,
  withProgress,
  type Progress,
  type Task,
} from '../../../shared/task';
import type { TeamConfig } from '../../../shared/team';
import { commonDirOf } from '../../git/open';
import type { Repository } from '../../git/repository';
import { withParent } from '../../git/read/history';
import { branchRef, branchTip, moveRef, resolveCommit } from '../../git/refs';
import {
  readCommitLog,
  rewrittenAs,
  type LoggedCommit,
  type CommitRange,
} from '../../git/read/rewritten';
import { watchRefsInTables } from '../../git/watch';
import { KeyedMutex } from '../../lib/concurrency';
import type { TeamStore } from '../../store/team-store';
import { watchAll, watchFolder, type Stop } from '../../store/watch';
import { takenOffAdvice, unlandedAdvice } from '../tasks/stalls';
import { released } from '../tasks/attempt';
import { TakeBackJournal } from './take-back/journal';
import { unlandedWorkReader } from './unlanded';

type Log = Map<string, LoggedCommit>;

export class LandedWork {
  readonly #looks = new KeyedMutex();
  /** The tip and the tasks as they were at the last look. */
  #seen: string | undefined;
  /** Versions of tasks that were marked completed outside Kumiki, and have nothing to land. */
  readonly #accepted = new WeakSet<Task>();

  constructor(
    private readonly store: TeamStore,
    private readonly repo: Repository,
    private readonly team: TeamConfig,
  ) {}

  /** For a process that does not run the team. Nothing if its repository has gone. */
  static async open(store: TeamStore): Promise<LandedWork | undefined> {
    const team = await store.config.read();
    const commonDir = await commonDirOf(team.repo);
    return commonDir ? new LandedWork(store, { root: team.repo, commonDir }, team) : undefined;
  }

  /** Finishes a take-back that a crash cut short, which would else look like the user's own rebase. */
  recover(): Promise<void> {
    return this.still(() => new TakeBackJournal(this.store).recover(this.repo, this.team.branch));
  }

  /** Keeps `verify` waiting while `change` has the branch and the tasks out of step. */
  still<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#looks.take(change);
  }

  /** Brings the tasks in step with the team branch. It starts no git while neither has changed. */
  verify(): Promise<void> {
    return this.#looks.take(async () => {
      await this.#verifyLandings();
      await this.#verifyMarkedByHand();
      await this.#verifyDependents();
    });
  }

  /** Says when `verify` is due, so that the user hears at once and not only when a dependent is. */
  watch(onDue: () => void): Promise<Stop> {
    const ref = join(this.repo.commonDir, branchRef(this.team.branch));
    return watchAll([
      watchFolder(
        dirname(ref),
        (name) => (name === undefined || name === basename(ref)) && onDue(),
      ),
      watchRefsInTables(this.repo, [branchRef(this.team.branch)], onDue),
      this.store.tasks.watch(({ changed }) => changed.some(isMarkedByHand) && onDue()),
    ]);
  }

  get #tasks(): Task[] {
    return [...this.store.tasks.current.values()];
  }

  async #verifyLandings(): Promise<void> {
    const { repo, team } = this;
    // The tasks first: one that lands between the two readings must not look as if it were gone.
    const all = this.#tasks.sort(byId);
    const tasks = all.flatMap((task) => {
      const landing = landingOf(task);
      return landing ? { task, landing } : [];
    });
    if (tasks.length === 0) return;
    const tip = await branchTip(repo, team.branch);
    const state = [tip, ...tasks.map(({ task, landing }) => task.status + landing.to)].join();
    if (!tip || state === this.#seen) return;
    this.#seen = undefined;
    if (isUntouched(all, tip)) return;

    const log = await readCommitLog(repo.root, team.baseCommit, tip);
    const landings = tasks.map(({ landing }) => landing);
    const old = landings.filter(({ to }) => !log.has(to));
    const newest = old.findLast(({ to }) => !old.some(({ from }) => from === to))?.to ?? tip;
    const hasReverts = [...log.values()].some(({ reverts }) => reverts.length > 0);
    const isOwnMove = landings.some(({ to }) => to === tip);
    for (const { task, landing } of tasks) {
      const { keptIn } = progressOf(task);
      const isCompleted = task.status === 'completed';
      let holder = [landing.to, keptIn].find((commit) => commit && log.has(commit));
      if (!holder && (isCompleted || !isOwnMove)) {
        holder = await rewrittenAs(repo, landing, { tip, newest });
      }
      const revert = holder && hasReverts ? revertOf(holder, log, landings) : undefined;
      if (!holder || revert) {
        if (isCompleted) await this.#reopen(task, landing, revert);
      } else if (!isCompleted) {
        await this.#completeAgain(task, holder === landing.to ? undefined : holder);
      } else if (holder !== landing.to && holder !== keptIn) {
        await this.#edit(task, (fresh) => withProgress(fresh, { keptIn: holder }));
      }
    }
    this.#seen = state;
  }

  async #verifyMarkedByHand(): Promise<void> {
    const { repo, team } = this;
    const all = this.#tasks;
    const marked = all.filter((task) => isMarkedByHand(task) && !this.#accepted.has(task));
    const tip = marked.length > 0 && (await branchTip(repo, team.branch));
    if (!tip) return;
    const unlandedOf = await unlandedWorkReader(repo, await this.store.config.read(), all, tip);
    const reopen = (task: Task): Task => withProgress(released(task, USER), { begun: true });
    for (const task of marked) {
      const unlanded = await unlandedOf(task);
      if (unlanded === 'none') this.#accepted.add(task);
      if (unlanded !== 'some' || !(await this.#edit(task, reopen))) continue;
      await this.#report(
        task,
        'reopened it, as its work has not landed',
        `#${task.id} was marked completed outside Kumiki, but ${unlandedAdvice(team.name, task.id)}.`,
      );
    }
  }

  /** A task that changed no code still hands its blockers' code on, so it goes and comes with them. */
  async #verifyDependents(): Promise<void> {
    const { tasks } = this.store;
    const lostItsWork = (id: string): boolean => {
      const blocker = tasks.current.get(id);
      if (!blocker || blocker.status === 'completed') return false;
      return !!progressOf(blocker).takenOff || isLeftToUser(blocker);
    };
    for (let changed = true; changed;) {
      changed = false;
      for (const task of this.#tasks.filter(changedNoCode)) {
        if (task.status === 'completed' && task.blockedBy.some(lostItsWork)) {
          changed = (await this.#edit(task, reopened)) || changed;
        } else if (isTakenOff(task) && openBlockers(task, tasks.current).length === 0) {
          changed = (await this.#completeAgain(task)) || changed;
        }
      }
    }
  }

  async #reopen(task: Task, landing: CommitRange, revert: string | undefined): Promise<void> {
    const { team } = this;
    const { root } = this.repo;
    const branch = taskBranch(team.name, task.id);
    const now = await resolveCommit(root, branchRef(branch));
    // Merging reverted commits again would change nothing, so the branch gets the revert's opposite.
    const work = revert
      ? await withParent(root, `${revert}^`, revert)
      : (now ?? (await resolveCommit(root, landing.to)));
    if (work && work !== now) await moveRef(root, branchRef(branch), work, now ?? null);
    if (!(await this.#edit(task, reopened))) return;
    await this.#report(
      task,
      `reopened it, as its work is no longer on ${team.branch}`,
      `#${task.id} is not completed any more: ${takenOffAdvice(team.name, task.id)}.`,
    );
  }

  async #completeAgain(task: Task, keptIn?: string): Promise<boolean> {
    const { landing, owner } = progressOf(task).takenOff ?? {};
    const progress: Progress = { landing, keptIn, takenOff: undefined, completedAt: Date.now() };
    const done = await this.#edit(task, (fresh) =>
      withProgress({ ...fresh, status: 'completed', owner }, progress),
    );
    if (done) await this.#report(task, 'completed it again, as the work is back');
    return done;
  }

  /** Adds `step` to the task's history. */
  async #report({ id }: Task, step: string, warning?: string): Promise<void> {
    const { events } = this.store;
    const at = Date.now();
    await events.append({ type: 'task', at, taskId: id, by: SYSTEM, text: step });
    if (warning) await events.append({ type: 'notice', at, level: 'warning', text: warning });
  }

  /** False if the task has been changed, deleted or damaged since it was read. */
  async #edit(task: Task, change: (fresh: Task) => Task): Promise<boolean> {
    let isSame = false;
    try {
      await this.store.tasks.update(task.id, (fresh) => {
        isSame = fresh.status === task.status && landingOf(fresh)?.to === landingOf(task)?.to;
        return isSame ? change(fresh) : fresh;
      });
    } catch (error) {
      if (!failedWith(error, 'not_found', 'damaged')) throw error;
    }
    return isSame;
  }
}

/** Not of a task that somebody has taken up again, or that is landing just now. */
function landingOf(task: Task): CommitRange | undefined {
  const { landing, takenOff, stage } = progressOf(task);
  if (task.status === 'completed') return landing;
  return task.status === 'pending' && !stage ? takenOff?.landing : undefined;
}

/** Nothing but these tasks' landings has moved the branch since the first of them. */
function isUntouched(tasks: Task[], tip: string): boolean {
  // With the move of a task that is landing just now, which is recorded before it is made.
  const before = new Map(
    tasks.flatMap((task) => progressOf(task).landing ?? []).map(({ from, to }) => [to, from]),
  );
  const held = new Set([tip]);
  for (const commit of held) held.add(before.get(commit) ?? commit);
  return tasks.every((task) => {
    const landing = landingOf(task);
    return !landing || (task.status === 'completed' && held.has(landing.to));
  });
}

function isMarkedByHand(task: Task): boolean {
  const { completedAt, landing } = progressOf(task);
  return task.status === 'completed' && !completedAt && !landing;
}

function changedNoCode(task: Task): boolean {
  const { landing, takenOff } = progressOf(task);
  return !landing && !takenOff?.landing;
}

function reopened(task: Task): Task {
  const takenOff = { landing: progressOf(task).landing, owner: task.owner };
  return withProgress(
    { ...task, status: 'pending', owner: USER },
    { takenOff, landing: undefined, completedAt: undefined, assignment: undefined },
  );
}

/** The user's own `git revert` of a landing, unless that was reverted too. A task's revert is its work. */
function revertOf(holder: string, log: Log, landings: CommitRange[]): string | undefined {
  const revertOfAny = (ids: (string | undefined)[]): string | undefined =>
    [...log].find(([, { reverts }]) => reverts.some((id) => ids.includes(id)))?.[0];
  const revert = revertOfAny([holder, log.get(holder)?.parents[1]]);
  if (!revert || revertOfAny([revert])) return undefined;
  const holds = (end: string): boolean => {
    const reached = new Set([end]);
    for (const id of reached) for (const parent of log.get(id)?.parents ?? []) reached.add(parent);
    return reached.has(revert);
  };
  return landings.some(({ from, to }) => holds(to) && !holds(from)) ? undefined : revert;
}
