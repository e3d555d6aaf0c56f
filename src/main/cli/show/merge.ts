import type { MergePreview } from '../../../shared/contract/merge';
import { plural } from '../../../shared/format';
import { color, lines } from '../text';
import { showItems } from './worktrees';

export function showPreview(preview: MergePreview): string {
  const { branch, into, tasks, commits, commitCount, files, conflicts, inTheWay, untouched } =
    preview;
  if (preview.upToDate) return `${into} already has all of ${branch}.`;
  const section = (title: string, items: string[], total?: number): string | false =>
    items.length > 0 && lines(color.bold(title), showItems(items, total));
  return lines(
    `Merging ${branch} into ${into} would bring:`,
    section(
      plural(tasks.length, 'task'),
      tasks.map(({ id, subject }) => `#${id} ${subject}`),
    ),
    section(
      plural(commitCount, 'commit'),
      commits.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`),
      commitCount,
    ),
    section(
      plural(files.length, 'changed file'),
      files.map(({ path, added, removed }) => `${path} +${added} -${removed}`),
    ),
    section('Conflicts', conflicts),
    section('Your files in the way', inTheWay),
    untouched > 0 && `Your ${plural(untouched, 'other uncommitted file')} would stay untouched.`,
  );
}
