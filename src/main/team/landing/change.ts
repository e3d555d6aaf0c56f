import { changedFiles, type ChangedFile } from '../../git/read/diff';
import { mergeBase } from '../../git/refs';
import type { SavedWork } from '../worktree/commit-work';

/** What a task's work does to the files, since it parted from the team branch at `base`. */
export interface TaskChange {
  base: string;
  commit: string;
  files: ChangedFile[];
  /** Set if it is known to be one commit on top of `base`: that commit's message. */
  message?: string;
}

export async function changeOf(
  cwd: string,
  tip: string,
  { commit, made }: Pick<SavedWork, 'commit' | 'made'>,
): Promise<TaskChange> {
  const message = made?.parent === tip ? made.message : undefined;
  const base = message || commit === tip ? tip : ((await mergeBase(cwd, tip, commit)) ?? tip);
  return { base, commit, files: await changedFiles(cwd, base, commit), message };
}
