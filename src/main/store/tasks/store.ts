import { KumikiError } from '../../../shared/errors';
import { byId, isReady, type Graph } from '../../../shared/graph';
import {
  progressOf,
  withProgress,
  type Progress,
  type Task,
  type TaskDraft,
} from '../../../shared/task';
import { DamagedFile, warn, type Damage } from '../errors';
import { lockFolder } from '../locks/lock';
import { noSuchTask, TaskBatch } from './batch';
import { isTaskId, taskPath, withForeignFields } from './file';
import { TaskFolder } from './folder';
import { TaskIndex, type TaskChanges } from './cache';
import { lowestPending } from './search';
import { mapLimited } from '../../lib/concurrency';
import type { Stop } from '../watch';

/** One reading mends no more, so that a script's thousands of one-ended edges do not stall it. */
const REPAIRS_AT_ONCE = 200;

interface ClaimOptions {
  mayTake?: (task: Task) => boolean;
  progress?: (task: Task) => Progress;
}

/** A team's tasks, one file each. `blockedBy` is the truth, and `blocks` is derived from it. */
export class TaskStore {
  readonly #index: TaskIndex;
  readonly #folder: TaskFolder;

  /** Without `processLocks` the folder is another program's, and is written only on request. */
  constructor(
    readonly dir: string,
    private readonly processLocks: string | false,
  ) {
    this.#index = new TaskIndex(dir);
    this.#folder = new TaskFolder(dir, processLocks);
  }

  /** Live while watched. */
  get current(): Graph {
    return this.#index.tasks;
  }

  /** As of the last reading. */
  get damaged(): Damage[] {
    return [...this.#index.damage.values(), ...(this.#folder.damage ? [this.#folder.damage] : [])];
  }

  async watch(listener: (changes: TaskChanges) => void): Promise<Stop> {
    const stop = await this.#index.listeners.add(listener);
    await this.#repair();
    return stop;
  }

  /** Brings `current` and `damaged` up to date. */
  async refresh(): Promise<void> {
    await Promise.all([this.#index.sync(), this.#folder.readMark()]);
  }

  /** In the order of their ids. */
  async list(): Promise<Task[]> {
    await this.refresh();
    await this.#repair();
    return [...this.current.values()].sort(byId);
  }

  async get(id: string): Promise<Task> {
    await this.#index.sync();
    if (isTaskId(id)) await this.#index.reload([id]);
    const damage = this.#index.damage.get(id);
    if (damage) throw new DamagedFile(damage);
    return this.#stored(id);
  }

  async create(draft: TaskDraft, progress?: Progress): Promise<Task> {
    const { id } = await this.#folder.locked(async (recovered) => {
      if (recovered || draft.blockedBy?.length) await this.#catchUp(recovered, draft.blockedBy);
      return this.#commit((batch) => batch.create(draft, progress), await this.#idsInUse());
    });
    return this.#stored(id);
  }

  /**
   * `change` runs under the lock on fresh data, and again if an outside writer got in between. It
   * may throw, or give the same object back to store nothing.
   */
  update(id: string, change: (task: Task, all: Graph) => Task): Promise<Task> {
    return this.#folder.locked(async (recovered) => {
      await this.#catchUp(recovered, [id, ...(this.current.get(id)?.blockedBy ?? [])]);
      await this.#commit((batch) => {
        const task = batch.get(id);
        const next = change(task, batch.all);
        if (next !== task) batch.put({ ...next, id });
      });
      return this.#stored(id);
    });
  }

  /** Also drops its edges. */
  delete(id: string): Promise<void> {
    return this.transact((batch) => batch.delete(id));
  }

  /** Stores all that `plan` does to the batch, or none of it. Like `change`, it may run again. */
  transact<T>(plan: (batch: TaskBatch) => T): Promise<T> {
    return this.#folder.locked(async () => {
      await this.#index.scan();
      return this.#commit(plan, await this.#idsInUse());
    });
  }

  /** Starts the lowest ready task that is unowned or the owner's own, and is not held. */
  claim(owner: string, { mayTake, progress }: ClaimOptions = {}): Promise<Task | undefined> {
    const isFree = (task: Task): boolean =>
      (task.owner ?? owner) === owner &&
      isReady(task, this.current) &&
      !progressOf(task).held &&
      !this.#index.damage.has(task.id) &&
      (mayTake?.(task) ?? true);

    return this.#folder.locked(async (recovered) => {
      if (recovered) await this.#index.scan();
      for (;;) {
        const seen = await lowestPending(this.#index, isFree);
        if (!seen) return undefined;
        const release = await lockFolder(taskPath(this.dir, seen.id));
        try {
          await this.#index.reload([seen.id, ...seen.blockedBy.filter(isTaskId)]);
          const task = this.current.get(seen.id);
          if (!task || !isFree(task)) continue;
          // Unwatched, the index may not have read the dependents, so the file's `blocks` stays.
          const blocks = this.#index.live ? task.blocks : this.#index.storedBlocks(task.id);
          const started: Task = { ...task, owner, status: 'in_progress', blocks };
          await this.#write(
            new Map([[task.id, progress ? withProgress(started, progress(task)) : started]]),
          );
          return { ...this.#stored(task.id), blocks };
        } finally {
          await release();
        }
      }
    });
  }

  #stored(id: string): Task {
    const task = this.current.get(id);
    if (!task) throw noSuchTask(id);
    return task;
  }

  /** A watch may lag, so the tasks that matter most are read again. */
  async #catchUp(recovered: boolean, ids: string[] = []): Promise<void> {
    if (recovered || !this.#index.live) await this.#index.scan();
    else await Promise.all([this.#index.sync(), this.#index.reload(ids.filter(isTaskId))]);
  }

  async #idsInUse(): Promise<{ last: number; count: number }> {
    const [ids, mark] = await Promise.all([this.#index.idsOnDisk(), this.#folder.readMark()]);
    const numbers = ids.map(Number).filter(Number.isSafeInteger);
    return { last: numbers.reduce((a, b) => Math.max(a, b), mark), count: ids.length };
  }

  /**
   * Under the list's lock: plans, takes the locks of the files that the plan changes, and plans
   * again if what it saw was stale. New edges are checked against a scan, never a watch.
   */
  async #commit<T>(plan: (batch: TaskBatch) => T, ids = { last: 0, count: 0 }): Promise<T> {
    const locks = new Map<string, () => Promise<void>>();
    const lock = async (id: string): Promise<void> => {
      locks.set(id, await lockFolder(taskPath(this.dir, id)));
    };
    try {
      for (let scanned = !this.#index.live; ;) {
        const after = { ...ids };
        // The watch may bring in a change at any await, so `reload` alone would not tell.
        const seen = new Map(this.current);
        const batch = new TaskBatch(this.#index, after);
        const result = plan(batch);
        if (batch.mayCycle && !scanned) {
          scanned = true;
          await this.#index.scan();
          continue;
        }
        batch.finish();
        const unlocked = [...batch.changes.keys()].filter(
          (id) => this.current.has(id) && !locks.has(id),
        );
        await mapLimited(unlocked, lock);
        await this.#index.reload(unlocked);
        const isStale = (id: string): boolean =>
          this.current.get(id) !== seen.get(id) || this.#index.damage.has(id);
        if ([...batch.changes.keys()].some(isStale)) continue;

        if ([...batch.changes.values()].includes(undefined)) await this.#folder.raiseMark(ids.last);
        await this.#write(batch.changes);
        // So that not even a file removed by hand gives its id to another task.
        if (this.processLocks && after.last > ids.last) {
          await this.#folder.raiseMark(after.last).catch(warn);
        }
        return result;
      }
    } finally {
      await mapLimited([...locks.values()], (release) => release());
    }
  }

  async #write(changes: ReadonlyMap<string, Task | undefined>): Promise<void> {
    if (changes.size === 0) return;
    const files = this.processLocks ? changes : await this.#asForeignFiles(changes);
    await this.#index.store(changes, () => this.#folder.write(files));
  }

  async #asForeignFiles(
    changes: ReadonlyMap<string, Task | undefined>,
  ): Promise<Map<string, Task | undefined>> {
    const files = new Map(changes);
    for (const [id, task] of changes) {
      const matched = new Set(this.#index.dependentsOf(id));
      const oneSided = this.#index.storedBlocks(id).filter((other) => !matched.has(other));
      if (task) files.set(id, await withForeignFields(this.dir, task, oneSided));
    }
    return files;
  }

  /** Finishes what a crash or a script left half done. Reading goes on if that fails. */
  async #repair(): Promise<void> {
    const mendable = (): string[] =>
      [...this.#index.outOfStep].filter((id) => !this.#index.damage.has(id));
    if (!this.processLocks) return;
    if (mendable().length === 0 && !(await this.#folder.hasUnfinishedBatch())) return;
    await this.transact((batch) => {
      for (const id of mendable().slice(0, REPAIRS_AT_ONCE)) batch.put(batch.get(id));
    }).catch((error: unknown) => {
      if (!(error instanceof KumikiError)) throw error;
    });
  }
}
