/**
 * Leftovers enter no commit, yet must outlive a worktree's move to another task. They wait in a
 * folder beside the worktrees. Each step is one rename, so a crash leaves a file in one place or the other.
 */
import { mkdir, readdir, rename, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { fileKey } from '../../../shared/names';
import type { TeamConfig } from '../../../shared/team';
import type { Leftover } from '../../git/commit/leftover-kinds';
import { restoreTracked } from '../../git/commit/leftovers';
import { rawPath, shown } from '../../git/names';
import { entryAt } from '../../git/paths';
import { unlessMissing } from '../../store/errors';
import { namesIn } from '../../store/files';
import type { Home } from '../../store/home';

type Team = Pick<TeamConfig, 'name' | 'createdAt'>;

/** With the time, so that a later team of the same name gets none of it. */
export function setAsideFolder(home: Home, team: Team): string {
  const ofTeam = `${fileKey(team.name)}-${team.createdAt}`;
  return join(home.root, 'worktrees', '.set-aside', ofTeam);
}

export const taskAsideFolder = (ofTeam: string, taskId: string): string =>
  join(ofTeam, `task-${taskId}`);

/** For a task that no worktree holds, whose branch alone would land. */
export async function requireNothingAside(ofTeam: string, taskId: string): Promise<void> {
  const folder = taskAsideFolder(ofTeam, taskId);
  const names = await namesIn(folder);
  if (names.length === 0) return;
  throw new KumikiError(
    'refused',
    `#${taskId} would land without files that were never committed (${names.join(', ')}): give it to a teammate, or delete ${folder}.`,
  );
}

/** For a team that is deleted. Only empty folders go; the answer names the folder if it stays. */
export async function pruneSetAside(home: Home, team: Team): Promise<string[]> {
  const folder = setAsideFolder(home, team);
  const inside = (await namesIn(folder)).map((name) => join(folder, name));
  for (const path of [...inside, folder, dirname(folder)]) await rmdir(path).catch(() => undefined);
  return (await entryAt(folder)) ? [folder] : [];
}

/** A name that is taken there gets a suffix. */
export async function setAside(
  worktree: string,
  leftovers: Leftover[],
  folder: string,
): Promise<void> {
  for (const { name } of leftovers) {
    const free = (await entryAt(rawPath(folder, name))) ? `${name}.${Date.now()}` : name;
    await mkdir(rawPath(folder, dirname(name)), { recursive: true, mode: 0o700 });
    await unlessMissing(rename(rawPath(worktree, name), rawPath(folder, free)));
  }
  await restoreTracked(worktree, leftovers);
}

/** It overwrites nothing, and names what therefore stays. */
export async function bringBack(folder: string, worktree: string, inside = '.'): Promise<string[]> {
  const names = await unlessMissing(readdir(rawPath(folder, inside), 'latin1'));
  if (!names) return [];
  const stuck: string[] = [];
  for (const name of names.map((one) => join(inside, one))) {
    const [from, to] = [rawPath(folder, name), rawPath(worktree, name)];
    const [source, target] = await Promise.all([entryAt(from), entryAt(to)]);
    if (!target) await rename(from, to);
    else if (!source?.isDirectory() || !target.isDirectory()) stuck.push(shown(name));
    else stuck.push(...(await bringBack(folder, worktree, name)));
  }
  if (stuck.length === 0) await rmdir(inside === '.' ? folder : rawPath(folder, inside));
  return stuck;
}
