import { git, gitText } from '../run';

/** The lines of a file as a commit or a tree has it. None if it has no such file. */
export async function linesAt(cwd: string, commit: string, path: string): Promise<string[]> {
  const { stdout } = await git(cwd, ['cat-file', 'blob', `${commit}:${path}`], { ok: [128] });
  return stdout === '' ? [] : stdout.replace(/\n$/, '').split('\n');
}

/** The commit that wrote a line of `commit`. */
export async function writerOf(
  cwd: string,
  commit: string,
  { path, line }: { path: string; line: number },
): Promise<string> {
  // An empty name clears the user's blame.ignoreRevsFile, which may not exist here.
  const flags = ['--porcelain', '--no-textconv', '--ignore-revs-file=', `-L${line},${line}`];
  return (await gitText(cwd, ['blame', ...flags, commit, '--', path])).split(' ', 1)[0] ?? '';
}
