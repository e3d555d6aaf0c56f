import { shortRef } from '../../../shared/git/commit';
import type { MergePreview, MergeResult } from '../../../shared/contract/git/merge';
import { plural } from '../../../shared/format';
import { groupMarks } from '../../../shared/git/marks';
import { color, commandLine, lines } from '../text';
import { showItems } from './worktrees';

/** A merge as the command line names it. */
export interface MergeArguments {
  repo: string;
  branch: string;
  into?: string;
  /** `--continue`: what was resolved by hand counts. */
  byHand?: boolean;
  squash?: boolean;
  rebase?: boolean;
  message?: string;
  check?: boolean;
  trust?: boolean;
}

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
      commits.map(({ id, subject }) => `${shortRef(id)} ${subject}`),
      commitCount,
    ),
    section(
      plural(files.length, 'changed file'),
      files.map(({ path, added, removed }) => `${path} +${added} -${removed}`),
    ),
    section(
      'Changes that your git hooks or filters would run, outside the sandbox',
      preview.hookChanges,
    ),
    ...groupMarks(tasks.flatMap(({ marks = [] }) => marks)).map(({ label, paths }) =>
      section(label, paths),
    ),
    section(
      'Conflicts',
      conflicts.map((path) =>
        [path, files.find((file) => file.path === path)?.conflict].filter(Boolean).join(': '),
      ),
    ),
    section('Your files in the way', inTheWay),
    untouched > 0 && `Your ${plural(untouched, 'other uncommitted file')} would stay untouched.`,
  );
}

export function showMergeResult(
  { branch, rebase }: MergeArguments,
  { commit, into, repo, upToDate, team }: MergeResult,
): string {
  if (commit === null) return '';
  if (upToDate) return `${into} already has all of ${branch}.`;
  return lines(
    rebase
      ? `Put the commits of ${branch} on ${into}, which is now at ${shortRef(commit)}.`
      : `Merged ${branch} into ${into} as ${shortRef(commit)}.`,
    `To undo: ${commandLine('merge', '--undo', '--repo', repo)}`,
    `To clean up: ${commandLine('worktree', ...(team ? ['clean', '--team', team] : ['list', '--repo', repo]))}`,
  );
}

/** The same merge, with the user's choices, at its next step. */
export function nextCommand(request: MergeArguments, step: '--resolve' | '--continue'): string {
  const { repo, branch, into, squash, rebase, message, check } = request;
  const args = ['merge', branch];
  if (into) args.push('--into', into);
  args.push(step);
  if (squash) args.push('--squash');
  if (rebase) args.push('--rebase');
  if (check) args.push('--check');
  if (message) args.push('-m', message);
  return commandLine(...args, '--repo', repo);
}

export function conflictMessage(
  request: MergeArguments,
  { into, conflicts }: Pick<MergeResult, 'into' | 'conflicts'>,
): string {
  const what = request.byHand ? 'Your resolution' : request.branch;
  return lines(
    `${what} conflicts with ${into} in ${plural(conflicts.length, 'file')}, so nothing was changed:`,
    showItems(conflicts),
    `To resolve it by hand: ${nextCommand({ ...request, into }, '--resolve')}`,
  );
}

/** What would stop the merge, if anything would. */
export function hindranceTo(request: MergeArguments, preview: MergePreview): string | undefined {
  const { conflicts, inTheWay, obstacle, byHand, resolvingIn = '' } = preview;
  if (byHand?.stage === 'void') return obstacle;
  if (byHand?.stage === 'open') return `Conflicts are left to resolve in ${resolvingIn}.`;
  if (conflicts.length > 0) return conflictMessage(request, preview);
  if (inTheWay.length > 0) return `Your own work is in the way:\n${showItems(inTheWay)}`;
  return obstacle;
}
