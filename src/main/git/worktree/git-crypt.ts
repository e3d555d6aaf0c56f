/** git-crypt is a filter that keeps its keys in the git folder. They never enter the sandbox. */
import { rm, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { exists, readStart } from '../../store/files';
import { rawInput, shown } from '../names';
import { filterAsync } from '../paths';
import { git, gitLines, gitRawFields } from '../run';

const CIPHERTEXT = '\0GITCRYPT\0';

export const keysIn = (gitDir: string): string => join(gitDir, 'git-crypt');

/** It looks for them in a worktree's own git folder. A link follows `git-crypt lock`; a copy would not. */
export async function linkKeys(commonDir: string, admin: string): Promise<void> {
  if (!(await exists(keysIn(commonDir)))) return;
  await rm(keysIn(admin), { force: true });
  await symlink(relative(admin, keysIn(commonDir)), keysIn(admin));
}

/** The names of its filters, one for each key. */
export async function cryptFilters(cwd: string, commonDir: string): Promise<string[]> {
  if (!(await exists(keysIn(commonDir)))) return [];
  const args = ['config', '--name-only', '--get-regexp', '^filter\\.git-crypt[-_a-z0-9]*\\.clean$'];
  const names = await gitLines(cwd, args, { ok: [1] });
  return names.map((name) => name.slice('filter.'.length, -'.clean'.length));
}

/** Raw names. */
export async function encryptedFiles(cwd: string, filters: string[]): Promise<string[]> {
  if (filters.length === 0) return [];
  const pathspecs = filters.map((name) => `:(attr:filter=${name})`);
  return gitRawFields(cwd, ['ls-files', '-z', '--', ...pathspecs]);
}

/**
 * git's settings where there is no key. No plain text is stored: a tracked file reads as what is
 * staged, and a new one is refused. Ciphertext is checked out as it is.
 */
export function keylessConfig(filters: string[]): string {
  const advice =
    'echo git-crypt has no key in the sandbox. Leave %f unstaged: completing the task commits it. >&2';
  const sections = filters.map(
    (name) =>
      `[filter "${name}"]\nclean = "git cat-file blob :0:%f 2>/dev/null || ! ${advice}"\nsmudge = cat\nrequired = true\n` +
      `[diff "${name}"]\ntextconv = git hash-object --no-filters\n`,
  );
  return sections.join('');
}

/** Decrypts what a git with no key has checked out, which would otherwise be encrypted twice. */
export async function decryptCheckedOut(cwd: string, commonDir: string): Promise<void> {
  const files = await encryptedFiles(cwd, await cryptFilters(cwd, commonDir));
  const sealed = await filterAsync(files, async (name) => {
    const start = await readStart(join(cwd, shown(name)), CIPHERTEXT.length).catch(() => '');
    return start === CIPHERTEXT;
  });
  if (sealed.length === 0) return;
  await git(cwd, ['checkout-index', '--force', '--index', '-z', '--stdin'], {
    input: rawInput(sealed),
  });
}
