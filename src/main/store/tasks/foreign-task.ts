import { z } from 'zod';
import { byId } from '../../../shared/graph';
import type { Task } from '../../../shared/task';
import { readJson } from '../files';
import { isUnset, taskPath } from './file';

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
