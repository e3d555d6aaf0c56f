import { git } from '../run';

/** False also for a submodule, whose files the commit does not hold. */
export async function holdsFolder(cwd: string, commit: string, folder: string): Promise<boolean> {
  const { stdout } = await git(cwd, ['cat-file', '-t', `${commit}:${folder}`], { ok: [128] });
  return stdout.trim() === 'tree';
}
