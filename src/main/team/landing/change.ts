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
  /** Its files are known to hold no conflict markers. */
  isUnmarked?: boolean;
}

export async function changeOf(
  cwd: string,
  tip: string,
  { commit, start, made }: Pick<SavedWork, 'commit' | 'made'> & { start?: string },
): Promise<TaskChange> {
  const base = start ?? (await mergeBase(cwd, tip, commit)) ?? tip;
  const message = made?.parent === base ? made.message : undefined;
  return { base, commit, files: await changedFiles(cwd, base, commit), message };
}
