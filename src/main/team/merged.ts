/** What of a team's work the user has merged. git alone is asked, so any way of merging counts. */
import { progressOf, type Task } from '../../shared/task';
import type { TeamConfig } from '../../shared/team';
import { findMergedPart, type MergedPart } from '../git/inspect/merged';
import { pastMerges } from '../git/merge/history';
import { teamTip } from '../git/merged-refs';
import { commitsSince } from '../git/read/history';
import { branchesWithUpstreams } from '../git/read/upstream';
import { isAncestor } from '../git/refs';
import type { Repository } from '../git/repository';

export interface Merged extends MergedPart {
  /** The branch that has the work, such as `main` or `origin/main`, and where that is now. */
  into: string;
  intoTip: string;
  /** Where the team branch is. It is merged whole if that is `upTo`. */
  tip: string;
  /** The team branch's commits that are not merged. */
  left: Set<string>;
}

/**
 * Looks in the base, in its upstream, and in each branch that Kumiki merged the team branch into, and
 * gives the one that holds most. Undefined if none holds more than the team started from.
 * With `onlyBase`, the others count only for a team that started from no branch.
 */
export async function readMerged(
  repo: Repository,
  team: TeamConfig,
  { onlyBase = false } = {},
): Promise<Merged | undefined> {
  const { root } = repo;
  const [tip, past, bases] = await Promise.all([
    teamTip(team),
    pastMerges(repo),
    branchesWithUpstreams(root, [team.base]),
  ]);
  if (!tip || tip === team.baseCommit) return undefined;
  const chosen = past.filter(({ branch, at }) => branch === team.branch && at >= team.createdAt);
  const others = chosen.map(({ into }) => into).filter((into) => into !== team.base);
  const more = onlyBase && bases.length > 0 ? [] : await branchesWithUpstreams(root, others);

  let best: Merged | undefined;
  for (const { name: into, commit: intoTip } of [...bases, ...more]) {
    const part = await findMergedPart(repo, { tip, into: intoTip }, past);
    if (!part || (await isAncestor(root, part.upTo, team.baseCommit))) continue;
    const left = new Set(await commitsSince(root, part.upTo, tip));
    if (!best || left.size < best.left.size) best = { ...part, into, intoTip, tip, left };
    if (left.size === 0) break;
  }
  return best;
}

/** The tasks whose own work is merged. One that only brought a branch in has none. */
export function mergedTasks(tasks: Task[], merged: Merged | undefined): Task[] {
  return tasks.filter((task) => {
    const { landing, keptIn = '', mergeIn } = progressOf(task);
    if (!merged || task.status !== 'completed' || !landing || mergeIn) return false;
    return !merged.left.has(landing.to) && !merged.left.has(keptIn);
  });
}
