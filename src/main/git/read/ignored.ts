import { git, gitFields } from '../run';

/** Every ignored file, but for those in folders whose names match one of the `skipped` globs. */
export async function listIgnored(cwd: string, skipped: string[]): Promise<string[]> {
  const flags = ['-z', '--others', '--ignored', '--exclude-standard'];
  const others = skipped.map((name) => `:(exclude,glob)**/${name}/**`);
  const paths = await gitFields(cwd, ['ls-files', ...flags, '--', '.', ...others]);
  // A repository of its own is listed as a folder.
  return paths.filter((path) => !path.endsWith('/'));
}

/** False also for a path that is not in this checkout. */
export async function isIgnored(cwd: string, path: string): Promise<boolean> {
  const { exitCode } = await git(cwd, ['check-ignore', '-z', '--stdin'], {
    input: `${path}\0`,
    ok: [1, 128],
  });
  return exitCode === 0;
}
