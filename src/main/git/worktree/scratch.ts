import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { namesIn, readJson, writeJson } from '../../store/files';
import { identify, isAlive, processIdSchema } from '../../store/locks/process';
import { adminFolders } from './admin';
import { deleteFolder } from '../../store/delete-folder';
import { withRepoLock } from '../safety/lock';
import { canonical } from '../paths';
import { stateDir, type Repository } from '../repository';
import { addWorktree } from './worktrees';

const noteSchema = z.object({ path: z.string(), owner: processIdSchema.optional() });
type Note = z.infer<typeof noteSchema> & { file: string };

/** A worktree of `commit`, in a new folder below `parent`, for as long as `use` runs. */
export async function withScratchWorktree<T>(
  repo: Repository,
  parent: string,
  commit: string,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const name = `scratch-${randomBytes(4).toString('hex')}`;
  const path = await canonical(join(parent, name));
  const file = stateDir(repo, 'scratch', `${name}.json`);
  await writeJson(file, { path, owner: await identify(process.pid) });
  try {
    await addWorktree(repo, path, commit);
    return await use(path);
  } finally {
    await discard(repo, { path, file });
  }
}

export async function scratchPaths(repo: Repository): Promise<string[]> {
  return (await readNotes(repo)).map(({ path }) => path);
}

/** Deletes those that a dead process left. They hold only what commits do. */
export async function sweepScratch(repo: Repository): Promise<void> {
  for (const note of await readNotes(repo)) {
    if (!note.owner || !(await isAlive(note.owner))) await discard(repo, note);
  }
}

async function readNotes(repo: Repository): Promise<Note[]> {
  const notes: Note[] = [];
  for (const name of await namesIn(stateDir(repo, 'scratch'))) {
    const file = stateDir(repo, 'scratch', name);
    const note = name.endsWith('.json') && (await readJson(file, noteSchema));
    if (note) notes.push({ ...note, file });
  }
  return notes;
}

async function discard(repo: Repository, { path, file }: Note): Promise<void> {
  await discardWorktree(repo, path);
  await rm(file, { force: true });
}

/** Deletes a worktree with no trash, so it is only for one that nobody works in. `path` is canonical. */
export async function discardWorktree(repo: Repository, path: string): Promise<void> {
  await withRepoLock(repo.commonDir, async () => {
    const admin = (await adminFolders(repo)).get(path);
    if (admin) await rm(admin, { recursive: true, force: true });
  });
  await deleteFolder(path);
}
