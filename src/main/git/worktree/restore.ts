import { git } from '../run';
import { textInput } from '../names';

/** Makes these files and their index entries as `commit` has them. One that it lacks is removed. */
export async function restoreFrom(cwd: string, commit: string, paths: string[]): Promise<void> {
  const flags = ['--staged', '--worktree', '--no-recurse-submodules', `--source=${commit}`];
  const from = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  await git(cwd, ['--literal-pathspecs', 'restore', ...flags, ...from], {
    input: textInput(paths),
  });
}
