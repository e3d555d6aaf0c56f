/**
 * A task is completed only while its work is on the team branch. If the user takes that off, the task
 * becomes theirs and pending, so that its dependents wait and nobody redoes it unasked. If the work
 * comes back, so does the completion.
 */
import { basename, dirname, join } from 'node:path';
import { failedWith } from '../../../shared/errors';
import { openBlockers } from '../../../shared/graph';
import { SYSTEM, taskBranch, USER } from '../../../shared/names';
import {
  isTakenOff,
  progressOf,
  withProgress,
  type Progress,
  type Task,
} from '../../../shared/task';
import { withParent } from '../../git/read/history';
import { branchRef, branchTip, moveRef, resolveCommit } from '../../git/refs';
import { readLog, rewrittenAs, type LoggedCommit, type Step } from '../../git/read/rewritten';
import { KeyedMutex } from '../../lib/concurrency';
import { watchFolder, type Stop } from '../../store/watch';
import type { Run } from '../run/run';
import { takenOffAdvice } from '../tasks/stalls';

type Parts = Pick<Run, 'context' | 'config' | 'store' | 'board' | 'notice' | 'record' | 'track'>;
type Log = Map<string, LoggedCommit>;

export class LandedWork {
  readonly #looks = new KeyedMutex();
  /** The tip and the tasks as they were at the last look. */
  #seen: string | undefined;

  constructor(private readonly run: Parts) {}

  /** Brings the tasks in step with the team branch. It starts no git while neither has changed. */
  verify(): Promise<void> {
    return this.#looks.take(async () => {
      await this.#verifyLandings();
      await this.#verifyDependents();
    });
  }

  /** So that the user hears at once, and not only when a dependent is due. */
  watch(): Promise<Stop> {
    const { context, config } = this.run;
    const ref = join(context.repo.commonDir, branchRef(config.branch));
    return watchFolder(dirname(ref), (name) => {
      if (name === undefined || name === basename(ref)) this.run.track(this.verify());
    });
  }

  async #verifyLandings(): Promise<void> {
    const { board, config, context } = this.run;
    // The tasks first: one that lands between the two readings must not look as if it were gone.
    const tasks = board.all.flatMap((task) => {
      const landing = landingOf(task);
      return landing ? { task, landing } : [];
    });
    if (tasks.length === 0) return;
    const tip = await branchTip(context.repo, config.branch);
    const state = [tip, ...tasks.map(({ landing }) => landing.to)].join();
    if (!tip || state === this.#seen) return;

    const log = await readLog(context.repo.root, config.baseCommit, tip);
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
        holder = await rewrittenAs(context.repo, landing, { tip, newest });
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

  /** A task that changed no code still hands its blockers' code on, so it goes and comes with them. */
  async #verifyDependents(): Promise<void> {
    const { board } = this.run;
    const lostItsWork = (id: string): boolean => {
      const blocker = board.tasks.get(id);
      return !!blocker && blocker.status !== 'completed' && !!progressOf(blocker).takenOff;
    };
    for (let changed = true; changed;) {
      changed = false;
      for (const task of [...board.tasks.values()].filter(changedNoCode)) {
        if (task.status === 'completed' && task.blockedBy.some(lostItsWork)) {
          changed = (await this.#edit(task, reopened)) || changed;
        } else if (isTakenOff(task) && openBlockers(task, board.tasks).length === 0) {
          changed = (await this.#completeAgain(task)) || changed;
        }
      }
    }
  }

  async #reopen(task: Task, landing: Step, revert: string | undefined): Promise<void> {
    const { config, context } = this.run;
    const { root } = context.repo;
    const branch = taskBranch(config.name, task.id);
    const now = await resolveCommit(root, branchRef(branch));
    // Merging reverted commits again would change nothing, so the branch gets the revert's opposite.
    const work = revert
      ? await withParent(root, `${revert}^`, revert)
      : (now ?? (await resolveCommit(root, landing.to)));
    if (work && work !== now) await moveRef(root, branchRef(branch), work, now ?? null);
    if (!(await this.#edit(task, reopened))) return;
    this.run.record(task.id, SYSTEM, `reopened it, as its work is no longer on ${config.branch}`);
    const text = `#${task.id} is not completed any more: ${takenOffAdvice(config.name, task.id)}.`;
    this.run.notice({ level: 'warning', text });
  }

  async #completeAgain(task: Task, keptIn?: string): Promise<boolean> {
    const { landing, owner } = progressOf(task).takenOff ?? {};
    const progress: Progress = { landing, keptIn, takenOff: undefined, completedAt: Date.now() };
    const done = await this.#edit(task, (fresh) =>
      withProgress({ ...fresh, status: 'completed', owner }, progress),
    );
    if (done) this.run.record(task.id, SYSTEM, 'completed it again, as the work is back');
    return done;
  }

  /** False if the task has been changed, deleted or damaged since it was read. */
  async #edit(task: Task, change: (fresh: Task) => Task): Promise<boolean> {
    let isSame = false;
    try {
      await this.run.store.tasks.update(task.id, (fresh) => {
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
function landingOf(task: Task): Step | undefined {
  const { landing, takenOff, stage } = progressOf(task);
  if (task.status === 'completed') return landing;
  return task.status === 'pending' && !stage ? takenOff?.landing : undefined;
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
function revertOf(holder: string, log: Log, landings: Step[]): string | undefined {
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
