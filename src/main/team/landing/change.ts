import { changedFiles, type ChangedFile } from '../../git/read/diff';
import { mergeBase } from '../../git/refs';

/** What a task's work does to the files, since it parted from the team branch at `base`. */
export interface TaskChange {
  base: string;
  commit: string;
  files: ChangedFile[];
  /** It is known to add at most one commit to `base`, and no other history. */
  isOneCommit?: boolean;
}

export async function changeOf(
  cwd: string,
  tip: string,
  { commit, onTopOf }: { commit: string; onTopOf?: string },
): Promise<TaskChange> {
  const isOneCommit = onTopOf === tip;
  const base = isOneCommit ? tip : ((await mergeBase(cwd, tip, commit)) ?? tip);
  return { base, commit, files: await changedFiles(cwd, base, commit), isOneCommit };
}
