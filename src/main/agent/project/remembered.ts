import { join } from 'node:path';
import { type Remembered, rememberedSchema } from '../../../shared/remembered';
import { readJson, withLock, writeJson } from '../../store/files';
import type { Home } from '../../store/home';
import { repoKey } from './trust';

export const rememberedDir = (home: Home): string => join(home.root, 'repositories');

const pathOf = async (home: Home, repo: string): Promise<string> =>
  join(rememberedDir(home), `${await repoKey(repo)}.json`);

/** What the user chose to keep for a repository. */
export async function readRemembered(home: Home, repo: string): Promise<Remembered> {
  return (await readJson(await pathOf(home, repo), rememberedSchema)) ?? { repo };
}

export async function updateRemembered(
  home: Home,
  repo: string,
  change: (kept: Remembered) => Remembered,
): Promise<void> {
  await home.makeRoot();
  const path = await pathOf(home, repo);
  await withLock(path, async () => writeJson(path, change(await readRemembered(home, repo))));
}
