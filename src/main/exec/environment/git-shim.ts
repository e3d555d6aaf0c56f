import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { privateFolderOf, type PrivateFolder } from '../../git/private/folder';
import { quote } from '../../lib/quote';
import { writeText } from '../../store/files';

/**
 * Puts a `git` in `bin` that gives the worktree's repository, and no other, the git folder `gitDir`.
 * A variable would also aim every repository that a project's tests make. `verbs` is a pattern of
 * bash. Resolves to the line that puts it first on the PATH.
 */
export async function writeGitShim(
  bin: string,
  { worktree, admin }: PrivateFolder,
  gitDir: string,
  verbs: string,
): Promise<string> {
  const script = `#!/usr/bin/env bash
shim=${quote(`:${bin}:`)}
PATH=:$PATH:; PATH=\${PATH//"$shim"/:}; PATH=\${PATH#:}; PATH=\${PATH%:}
at=1
while [[ \${!at-} == -* ]]; do
  case \${!at} in -C | -c | --git-dir | --work-tree | --namespace) at=$((at + 2)) ;; *) at=$((at + 1)) ;; esac
done
case \${!at-} in
  '' | init | clone) ;;
  ${verbs})
    if [ "$(git "\${@:1:at-1}" rev-parse --absolute-git-dir 2>/dev/null)" = ${quote(admin)} ]; then
      export GIT_DIR=${quote(gitDir)} GIT_WORK_TREE=${quote(worktree)}
    fi ;;
esac
exec git "$@"
`;
  const file = join(bin, 'git');
  // A command may be running it.
  if ((await readFile(file, 'utf8').catch(() => '')) !== script) {
    await mkdir(bin, { recursive: true });
    await writeFile(file, script, { mode: 0o755 });
  }
  return `export PATH=${quote(bin)}:"$PATH"; `;
}

/**
 * All worktrees share the repository's config, so a `prepare` script that runs `git config` would
 * change the user's. Outside the sandbox it gets a copy, which nothing else reads. Resolves to what
 * must come before a script.
 */
export async function divertGitConfig(worktree: string, bin: string): Promise<string> {
  const folder = await privateFolderOf(worktree);
  if (!folder) return '';
  const copy = join(folder.root, 'unboxed');
  for (const name of ['objects', 'refs']) await mkdir(join(copy, name), { recursive: true });
  await writeText(join(copy, 'HEAD'), 'ref: refs/heads/none\n');
  await writeText(join(copy, 'config'), await readFile(join(folder.common, 'config')));
  return writeGitShim(bin, folder, copy, 'config');
}
