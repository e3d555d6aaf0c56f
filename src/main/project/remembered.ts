import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Remembered, rememberedSchema } from '../../shared/project/remembered';
import { sha256 } from '../lib/digest';
import { jsonName, namesIn, readJson, writeJson } from '../store/files';
import { Notes } from '../store/notes';
import { withLock } from '../store/locks/lock';
import type { Home } from '../store/home';

export const rememberedDir = (home: Home): string => join(home.root, 'repositories');

/** `repo` is a repository's root as git gives it, and need not exist any more. */
function pathOf(home: Home, repo: string): string {
  return join(rememberedDir(home), `${sha256(repo).slice(0, 24)}.json`);
}

export const keptNotes = (home: Home, repo: string): Notes =>
  new Notes(pathOf(home, repo).replace(/json$/, 'notes.md'));

/** What the user chose to keep for a repository. */
export async function readRemembered(home: Home, repo: string): Promise<Remembered> {
  return (await readJson(pathOf(home, repo), rememberedSchema)) ?? { repo };
}

/** A damaged file is left out here, and named by whatever needs it. */
export async function listRemembered(home: Home): Promise<Remembered[]> {
  const folder = rememberedDir(home);
  const all = await Promise.all(
    (await namesIn(folder))
      .filter(jsonName)
      .map((name) => readJson(join(folder, name), rememberedSchema).catch(() => undefined)),
  );
  return all.filter((kept) => kept !== undefined).sort((a, b) => a.repo.localeCompare(b.repo));
}

export async function updateRemembered(
  home: Home,
  repo: string,
  change: (kept: Remembered) => Remembered,
): Promise<void> {
  await home.makeRoot();
  const path = pathOf(home, repo);
  await withLock(path, async () => writeJson(path, change(await readRemembered(home, repo))));
}

export function forget(home: Home, repo: string): Promise<void> {
  return rm(pathOf(home, repo), { force: true });
}
