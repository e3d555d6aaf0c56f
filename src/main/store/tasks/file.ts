import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { byId } from '../../../shared/graph';
import { LIMITS } from '../../../shared/limits';
import { taskIdSchema, taskSchema, type Task } from '../../../shared/task';
import { DamagedFile, type Damage } from '../errors';
import { readJson, stampOf, statOf } from '../files';

const REREADS_MS = [10, 40];

/** One look at a task's file. It holds a task or damage. */
export interface TaskFile {
  task?: Task;
  damage?: Damage;
  /** The same for as long as the file is. */
  stamp?: string;
}

export const taskPath = (dir: string, id: string): string => join(dir, `${id}.json`);

export const isTaskId = (id: string): boolean => taskIdSchema.safeParse(id).success;

const looseId = z.union([z.string(), z.number().transform(String)]);
const looseIds = z
  .array(looseId)
  .nullish()
  .transform((ids) => [...new Set(ids)]);
const OPTIONAL = ['description', 'activeForm', 'owner', 'metadata'];

const isUnset = ([name, value]: [string, unknown]): boolean =>
  (value === null || value === '') && OPTIONAL.includes(name);

/** Scripts also write ids as numbers, and null or "" for what is not set. */
const storedTaskSchema = z
  .looseObject({ id: looseId, blocks: looseIds, blockedBy: looseIds })
  .transform((task): unknown =>
    Object.fromEntries(Object.entries(task).filter((field) => !isUnset(field))),
  )
  .pipe(taskSchema);

async function parseTask(path: string, id: string, stats: Stats): Promise<Task | undefined> {
  if (!isTaskId(id)) {
    throw new DamagedFile({ path, problem: 'its name is not a task’s number' });
  }
  const task = await readJson(path, storedTaskSchema, { stats, maxBytes: LIMITS.taskBytes });
  if (task && task.id !== id) {
    throw new DamagedFile({ path, problem: `it holds the id ${JSON.stringify(task.id)}` });
  }
  return task;
}

/** Undefined if there is no such file; `known` itself if the file has not changed since. */
export async function readTaskFile(
  dir: string,
  id: string,
  known?: TaskFile,
): Promise<TaskFile | undefined> {
  const path = taskPath(dir, id);
  for (let tries = 0; ; tries++) {
    const stats = await statOf(path);
    if (!stats) return undefined;
    const stamp = stampOf(stats);
    const young = stamp === undefined;
    if (!young && stamp === known?.stamp) return known;
    try {
      const task = await parseTask(path, id, stats);
      return task && { task, stamp };
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error;
      // Some writers write in place.
      const pause = young && !known?.damage ? REREADS_MS[tries] : undefined;
      if (pause === undefined) return { damage: error.damage };
      await sleep(pause);
    }
  }
}

/**
 * `task` as it is to be written over another program's file. Reading passes over that file's empty
 * fields, and over `blocks` that no `blockedBy` matches (`oneSided`); writing must not drop them.
 */
export async function withForeignFields(
  dir: string,
  task: Task,
  oneSided: string[],
): Promise<Task> {
  const stored = await readJson(taskPath(dir, task.id), z.looseObject({}));
  const fields = Object.entries<unknown>(task).filter(([, value]) => value !== undefined);
  return {
    ...Object.fromEntries(Object.entries(stored ?? {}).filter(isUnset)),
    ...(Object.fromEntries(fields) as Task),
    blocks: [...new Set([...task.blocks, ...oneSided])].sort(byId),
  };
}
