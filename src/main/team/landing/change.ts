import { changedFiles, type ChangedFile } from '../../git/read/diff';
import { mergeBase } from '../../git/refs';

/** What a task's work does to the files, since it parted from the team branch at `base`. */
export interface TaskChange {
  base: string;
  commit: string;
  files: ChangedFile[];
}

export async function changeOf(cwd: string, tip: string, commit: string): Promise<TaskChange> {
  const base = (await mergeBase(cwd, tip, commit)) ?? tip;
  return { base, commit, files: await changedFiles(cwd, base, commit) };
}
