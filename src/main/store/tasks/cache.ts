import { isDeepStrictEqual } from 'node:util';
import { byId } from '../../../shared/graph';
import type { Task } from '../../../shared/task';
import { warn, type Damage } from '../errors';
import { jsonName, namesIn } from '../files';
import { readTaskFile, type TaskFile } from './file';
import { coalesced, mapLimited, KeyedMutex } from '../../lib/concurrency';
import { Listeners, thenLook, watchFolder, type Stop } from '../watch';

/** Both are empty when only the damaged files have changed. */
export interface TaskChanges {
  changed: Task[];
  removed: Task[];
}

/** What this process knows of a folder of tasks. While it has listeners, it keeps up by itself. */
export class TaskIndex {
  /** With `blocks` derived. A task is the same object for as long as it does not change. */
  readonly tasks = new Map<string, Task>();
  readonly damage = new Map<string, Damage>();
  /** Tasks whose file has another `blocks`. */
  readonly outOfStep = new Set<string>();
  readonly listeners = new Listeners<TaskChanges>(() => this.#arm());

  readonly #files = new Map<string, TaskFile>();
  readonly #dependents = new Map<string, Set<string>>();
  /** Keeps a slow read from landing on top of a later write. */
  readonly #mutex = new KeyedMutex();
  #watches = 0;
  #suspects: Set<string> | 'all' = new Set();

  constructor(readonly dir: string) {}

  get live(): boolean {
    return this.#watches > 0;
  }

  /** The ids of all files, readable or not. */
  async idsOnDisk(): Promise<string[]> {
    return (await namesIn(this.dir)).flatMap((name) => jsonName(name) ?? []);
  }

  dependentsOf(id: string): string[] {
    return [...(this.#dependents.get(id) ?? [])];
  }

  storedBlocks(id: string): string[] {
    return this.#files.get(id)?.task?.blocks ?? [];
  }

  /** Catches up with the folder: by what the watch has reported, or else by a scan. */
  async sync(): Promise<void> {
    await (this.live ? this.#settle() : this.scan());
  }

  /** Looks at every file. */
  async scan(): Promise<void> {
    const ids = new Set([...(await this.idsOnDisk()), ...this.#files.keys()]);
    return this.reload([...ids].sort(byId));
  }

  reload(ids: string[]): Promise<void> {
    return this.#mutex.take(async () => {
      const read = async (id: string): Promise<[string, TaskFile | undefined]> => [
        id,
        await readTaskFile(this.dir, id, this.#files.get(id)),
      ];
      this.#absorb(await mapLimited(ids, read));
    });
  }

  /** Runs `write`, which stores these tasks and removes those that are undefined. */
  store(tasks: ReadonlyMap<string, Task | undefined>, write: () => Promise<void>): Promise<void> {
    return this.#mutex.take(async () => {
      await write();
      const asRead = (task: Task): Task => JSON.parse(JSON.stringify(task)) as Task;
      this.#absorb([...tasks].map(([id, task]) => [id, task && { task: asRead(task) }]));
    });
  }

  readonly #settle = coalesced(async () => {
    const suspects = this.#suspects;
    this.#suspects = new Set();
    await (suspects === 'all' ? this.scan() : this.reload([...suspects]));
  });

  async #arm(): Promise<Stop> {
    const armed = watchFolder(this.dir, (name) => {
      const id = name === undefined ? undefined : jsonName(name);
      if (name === undefined) this.#suspects = 'all';
      else if (id === undefined) return;
      else if (this.#suspects !== 'all') this.#suspects.add(id);
      this.#settle().catch(warn);
    });
    const stop = await thenLook(armed, () => this.scan());
    this.#watches++;
    return () => {
      this.#watches--;
      return stop();
    };
  }

  #absorb(looks: [string, TaskFile | undefined][]): void {
    const affected = new Set<string>();
    let damageChanged = false;
    for (const [id, look] of looks) {
      const old = this.#files.get(id);
      if (look === old) continue;
      // While watched, a damaged task stays as it was last seen: it is probably being edited, and
      // to report it removed would take it from its owner.
      const file = look?.damage && this.live ? { ...look, task: old?.task } : look;
      if (file) this.#files.set(id, file);
      else this.#files.delete(id);
      if (file?.damage) this.damage.set(id, file.damage);
      else this.damage.delete(id);
      damageChanged ||= old?.damage?.problem !== file?.damage?.problem;

      affected.add(id);
      const [before, after] = [old?.task?.blockedBy ?? [], file?.task?.blockedBy ?? []];
      if (isDeepStrictEqual(before, after)) continue;
      for (const blocker of before) this.#dependents.get(blocker)?.delete(id);
      for (const blocker of after) {
        this.#dependents.set(blocker, (this.#dependents.get(blocker) ?? new Set<string>()).add(id));
      }
      for (const blocker of [...before, ...after]) affected.add(blocker);
    }
    const changes = this.#derive(affected);
    const changed = damageChanged || changes.changed.length + changes.removed.length > 0;
    if (changed) this.listeners.emit(changes);
  }

  #derive(ids: Set<string>): TaskChanges {
    const changes: TaskChanges = { changed: [], removed: [] };
    for (const id of ids) {
      const stored = this.#files.get(id)?.task;
      const old = this.tasks.get(id);
      this.outOfStep.delete(id);
      if (!stored) {
        if (old) changes.removed.push(old);
        this.tasks.delete(id);
        continue;
      }
      const task = { ...stored, blocks: this.dependentsOf(id).sort(byId) };
      if (!isDeepStrictEqual(task.blocks, stored.blocks.toSorted(byId))) this.outOfStep.add(id);
      if (old && isDeepStrictEqual(old, task)) continue;
      this.tasks.set(id, task);
      changes.changed.push(task);
    }
    return changes;
  }
}
