import { mkdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import type { Task } from '../../../shared/task';
import { DamagedFile, explainWrite, hasCode, type Damage } from '../errors';
import { inFolderOf, namesIn, parseJson, readText, statOf, toJson, writeText } from '../files';
import { clearDeadLock, withLock } from '../locks/lock';
import { taskPath } from './file';
import { mapLimited } from '../../lib/concurrency';

const DELETED = '.deleted';

function serialise(task: Task): string {
  const text = toJson(task);
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    const message = `Task ${task.id} would be larger than ${LIMITS.taskBytes / 1e6} MB: shorten it.`;
    throw new KumikiError('invalid', message);
  }
  return text;
}

/** The writing side of a folder of tasks: its lock, its highest id, and changes to many files. */
export class TaskFolder {
  /** Set while `.highwatermark` cannot be read. */
  damage?: Damage;
  readonly #mark: string;
  /** Holds the files of a change that is decided but not yet in place. */
  readonly #batch: string;
  readonly #staging: string;

  constructor(
    private readonly dir: string,
    private readonly processLocks: string | false,
  ) {
    this.#mark = join(dir, '.highwatermark');
    this.#batch = join(dir, '.batch');
    this.#staging = join(dir, '.batch.tmp.new');
  }

  /** Runs `job` under the lock of the whole list. `recovered`: a crash had left work to finish. */
  async locked<T>(job: (recovered: boolean) => Promise<T>): Promise<T> {
    const path = join(this.dir, '.lock');
    await inFolderOf(path, () => writeFile(path, '', { flag: 'wx' })).catch((error: unknown) => {
      if (!hasCode(error, 'EEXIST')) throw explainWrite(error, path);
    });
    const recoverThenRun = async ({ inherited }: { inherited: boolean }): Promise<T> => {
      if (inherited) await this.#clearDeadLocks();
      const unfinished = await this.hasUnfinishedBatch();
      if (unfinished) await this.#applyBatch();
      return job(unfinished);
    };
    return withLock(path, recoverThenRun, { processLocks: this.processLocks });
  }

  async hasUnfinishedBatch(): Promise<boolean> {
    return (await statOf(this.#batch)) !== undefined;
  }

  /** The highest id that `.highwatermark` records. */
  async readMark(): Promise<number> {
    this.damage = undefined;
    try {
      const text = (await readText(this.#mark))?.trim();
      return text ? parseJson(this.#mark, text, z.number().int().nonnegative()) : 0;
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error;
      this.damage = error.damage;
      return 0;
    }
  }

  async raiseMark(id: number): Promise<void> {
    if (id <= (await this.readMark())) return;
    if (this.damage) throw new DamagedFile(this.damage);
    await writeText(this.#mark, String(id));
  }

  /**
   * Stores all of the changes or none. Several are first written aside, where a full disk can do
   * no harm. One rename then decides them, and whoever holds the lock next finishes the job.
   */
  async write(changes: ReadonlyMap<string, Task | undefined>): Promise<void> {
    const [only] = changes.values();
    if (changes.size === 1 && only) return writeText(taskPath(this.dir, only.id), serialise(only));
    try {
      await rm(this.#staging, { recursive: true, force: true });
      await mkdir(this.#staging);
      await mapLimited([...changes], async ([id, task]) => {
        if (task) await writeFile(join(this.#staging, id), serialise(task), { flush: true });
        else await writeFile(join(this.#staging, id + DELETED), '');
      });
      await rename(this.#staging, this.#batch);
    } catch (error) {
      await rm(this.#staging, { recursive: true, force: true });
      throw explainWrite(error, this.dir);
    }
    await this.#applyBatch();
  }

  async #applyBatch(): Promise<void> {
    await mapLimited(await namesIn(this.#batch), async (name) => {
      const staged = join(this.#batch, name);
      if (!name.endsWith(DELETED)) return rename(staged, taskPath(this.dir, name));
      await rm(taskPath(this.dir, name.slice(0, -DELETED.length)), { force: true });
      await rm(staged);
    });
    await rmdir(this.#batch);
  }

  async #clearDeadLocks(): Promise<void> {
    const locks = (await namesIn(this.dir)).filter((name) => name.endsWith('.json.lock'));
    await mapLimited(locks, (name) => clearDeadLock(join(this.dir, name)));
  }
}
