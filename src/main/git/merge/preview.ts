import type { MergePreview } from '../../../shared/contract/git/merge';
import { KumikiError } from '../../../shared/errors';
import { shortRef } from '../../../shared/git/commit';
import type { FileDiff } from '../../../shared/git/diff';
import { diffFiles } from '../read/diff';
import { readCommits } from '../read/log';
import type { Repository } from '../repository';
import { findOverlap } from './checkout/overlap';
import { checkoutToUpdate } from './checkout/move';
import type { MergePlan } from './plan';

type Effect = Pick<MergePreview, 'files' | 'inTheWay' | 'untouched' | 'obstacle'>;

/** The commits that the merge brings, newest first. */
export async function commitsOf(
  repo: Repository,
  { ours, tip }: MergePlan,
): Promise<MergePreview['commits']> {
  const log = await readCommits(repo.root, ['--topo-order', tip, `^${ours}`]);
  return log.map(({ id, author, subject }) => ({ id, author: author.name, subject }));
}

/** What the merge would do to the branch and to the user's files. */
export async function effectOf(repo: Repository, plan: MergePlan): Promise<Effect> {
  const { into, base, tree, snapshot } = plan;
  const [changed, contested] = await Promise.all([
    diffFiles(repo.root, base, tree),
    changedAndDeleted(repo, plan),
  ]);
  const others = changed.filter(({ path }) => !contested.some((one) => one.path === path));
  const clear = { files: [...contested, ...others], inTheWay: [], untouched: 0 };
  try {
    const checkout = await checkoutToUpdate(repo, into);
    if (!checkout) return clear;
    const { inTheWay, untouched } = await findOverlap(checkout.path, base, tree, snapshot);
    return { ...clear, inTheWay, untouched };
  } catch (error) {
    if (!(error instanceof KumikiError)) throw error;
    return { ...clear, obstacle: error.message };
  }
}

/** Such a conflict has no markers: git leaves the changed file, which would look added, or untouched. */
async function changedAndDeleted(
  { root }: Repository,
  { branch, into, fork, base, tip, conflicts }: MergePlan,
): Promise<FileDiff[]> {
  if (conflicts.length === 0) return [];
  const [ours, theirs] = await Promise.all([
    diffFiles(root, fork, base).then((files) => ({ name: into, files })),
    diffFiles(root, fork, tip).then((files) => ({ name: shortRef(branch), files })),
  ]);
  const contested = (changer: typeof ours, deleter: typeof ours): FileDiff[] => {
    const deleted = deleter.files.filter(({ change }) => change === 'deleted');
    const conflict = `${deleter.name} deleted this file, and ${changer.name} changed it as shown.`;
    return changer.files
      .filter(({ path, change }) => change !== 'deleted' && conflicts.includes(path))
      .filter(({ path, oldPath = path }) => deleted.some((one) => one.path === oldPath))
      .map((file) => ({ ...file, conflict }));
  };
  return [...contested(theirs, ours), ...contested(ours, theirs)];
}
