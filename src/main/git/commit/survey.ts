import { readStatus } from '../read/status';
import type { Head } from './commit-all';
import { linksIn } from './stage-all';

/** What a commit of everything must know of a worktree, read all at once. Names are raw. */
export interface Survey {
  head: Pick<Head, 'commit' | 'ref'>;
  /** The files that it adds to HEAD's, or changes: staged, unstaged or untracked. */
  written: string[];
  hasConflicts: boolean;
  /** The repositories that its index links to. */
  links: string[];
}

/** A change that is neither a deletion nor a submodule's. */
const WRITTEN = /^. (?!.D|D\.).. N/;

export async function surveyWorktree(cwd: string): Promise<Survey> {
  const [{ head, changed, untracked }, links] = await Promise.all([readStatus(cwd), linksIn(cwd)]);
  const written = changed.filter(({ record }) => WRITTEN.test(record)).map(({ name }) => name);
  const hasConflicts = changed.some(({ record }) => record.startsWith('u'));
  return { head, written: [...written, ...untracked], hasConflicts, links };
}
