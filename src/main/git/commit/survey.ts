import { gitRawFields } from '../run';
import { unmergedAmong } from '../worktree/checkout';
import { readHead, type Head } from './commit-all';
import { linksIn } from './stage-all';

/** What a commit of everything must know of a worktree, read all at once. Names are raw. */
export interface Survey {
  head: Head;
  /** The files that it adds to HEAD's, or changes: staged, unstaged or untracked. */
  written: string[];
  hasConflicts: boolean;
  /** The repositories that its index links to. */
  links: string[];
}

export async function surveyWorktree(cwd: string): Promise<Survey> {
  const flags = ['--no-renames', '--untracked-files=all', '--ignore-submodules=all'];
  const [records, links, head] = await Promise.all([
    gitRawFields(cwd, ['status', '--porcelain', '-z', ...flags]),
    linksIn(cwd),
    readHead(cwd),
  ]);
  const written = records.filter((one) => !/^(.D|D ) /.test(one)).map((one) => one.slice(3));
  return { head, written, hasConflicts: unmergedAmong(records).length > 0, links };
}
