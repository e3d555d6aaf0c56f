/**
 * An entry of the trash is a folder in the repository's git folder. It holds the record, the
 * worktree's admin folder, the branch's reflog and, if they are on this volume, its files.
 */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { trashEntrySchema } from '../../../shared/git/worktree';
import { exists, namesIn, readJson, writeJson } from '../../store/files';
import { filterAsync } from '../paths';
import { branchRef } from '../refs';
import { stateDir, type Repository } from '../repository';

const recordSchema = trashEntrySchema.extend({
  /** The name of its admin folder. */
  adminName: z.string(),
  /** The branch that it was on, whether or not that went with it, and where that was. */
  checkedOut: z.object({ name: z.string(), tip: z.string() }).optional(),
  /** The commits that it named, whose loss would put it at risk. */
  named: z.array(z.string()),
  /** Its files have been looked at one by one. */
  examined: z.boolean().optional(),
  /** Its files are in the first of these that exists. Empty if it had no folder. */
  places: z.array(z.string()),
});
export type TrashRecord = z.infer<typeof recordSchema>;

const ID = /^[0-9a-f]{10}$/;
export const RECORD_FILE = 'record.json';

export const newId = (): string => randomBytes(5).toString('hex');

export function entryPath(repo: Repository, id: string, ...parts: string[]): string {
  return stateDir(repo, 'trash', id, ...parts);
}

export function reflogPath(repo: Repository, branch: string): string {
  return join(repo.commonDir, 'logs', branchRef(branch));
}

export async function entryIds(repo: Repository): Promise<string[]> {
  return (await namesIn(stateDir(repo, 'trash'))).filter((name) => ID.test(name));
}

export async function readRecord(
  repo: Repository,
  id: string,
  file = RECORD_FILE,
): Promise<TrashRecord | undefined> {
  return ID.test(id) ? readJson(entryPath(repo, id, file), recordSchema) : undefined;
}

export function writeRecord(repo: Repository, record: TrashRecord): Promise<void> {
  return writeJson(entryPath(repo, record.id, RECORD_FILE), record);
}

/** A place may be relative to the entry, so that the trash survives a move of the repository. */
export function placesOf(repo: Repository, { id, places }: TrashRecord): string[] {
  return places.map((place) => (place.startsWith('/') ? place : entryPath(repo, id, place)));
}

export async function filesOf(repo: Repository, record: TrashRecord): Promise<string | undefined> {
  return (await filterAsync(placesOf(repo, record), exists))[0];
}
