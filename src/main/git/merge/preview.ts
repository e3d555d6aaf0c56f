import type { MergePreview } from '../../../shared/contract/merge';
import { KumikiError } from '../../../shared/errors';
import { diffFiles } from '../read/diff';
import { gitLines } from '../run';
import type { Repository } from '../repository';
import { findCarried } from './carried';
import { changesBetween } from '../read/changes';
import { findOverlap } from './changes';
import { checkoutToUpdate } from './move';
import type { MergePlan } from './plan';

type Effect = Pick<MergePreview, 'files' | 'inTheWay' | 'untouched' | 'obstacle'>;

/** The commits that the merge brings, newest first. */
export async function commitsOf(
  repo: Repository,
  { base, tip }: MergePlan,
): Promise<MergePreview['commits']> {
  const format = ['--no-commit-header', '--format=%H%x00%an%x00%s'];
  const lines = await gitLines(repo.root, ['rev-list', '--topo-order', ...format, tip, `^${base}`]);
  return lines.map((line) => {
    const [id = '', author = '', subject = ''] = line.split('\0');
    return { id, author, subject };
  });
}

/** What the merge would do to the branch and to the user's files. */
export async function effectOf(
  repo: Repository,
  { into, base, tree, snapshot }: MergePlan,
): Promise<Effect> {
  const clear = { files: await diffFiles(repo.root, base, tree), inTheWay: [], untouched: 0 };
  try {
    const checkout = await checkoutToUpdate(repo, into);
    if (!checkout) return clear;
    const changes = await changesBetween(repo.root, base, tree);
    const carried = await findCarried(checkout.path, changes, snapshot);
    return { ...clear, ...(await findOverlap(checkout.path, changes, carried)) };
  } catch (error) {
    if (!(error instanceof KumikiError)) throw error;
    return { ...clear, obstacle: error.message };
  }
}
