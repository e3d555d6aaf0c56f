import { join } from 'node:path';
import { messageOf } from '../../shared/errors';
import { exists } from '../store/files';
import { configFlags, git, gitText } from './run';
import { GITLINK } from './status';

/**
 * Checks out a worktree's submodules at the commits that it records. Where `checkout`, the user's,
 * has one already, it is cloned from there: that needs no network and no password.
 * The answer names those that failed.
 */
export async function updateSubmodules(checkout: string, worktree: string): Promise<string[]> {
  const problems: string[] = [];
  for (const { name, path } of await declaredIn(worktree)) {
    const [source, target] = [join(checkout, path), join(worktree, path)];
    try {
      if ((await exists(join(source, '.git'))) && !(await exists(join(target, '.git')))) {
        await cloneFrom(source, worktree, name, path);
      } else {
        await git(worktree, update(path, '--init'));
      }
      problems.push(...(await updateSubmodules(source, target)));
    } catch (error) {
      problems.push(`The submodule ${path} could not be checked out. ${messageOf(error)}`);
    }
  }
  return problems;
}

function update(path: string, ...flags: string[]): string[] {
  return ['--literal-pathspecs', 'submodule', 'update', '--checkout', ...flags, '--', path];
}

async function cloneFrom(
  source: string,
  worktree: string,
  name: string,
  path: string,
): Promise<void> {
  const settings = [
    'protocol.file.allow=always',
    `submodule.${name}.active=true`,
    `submodule.${name}.url=${source}`,
  ];
  await git(worktree, [...configFlags(settings), ...update(path)]);
  const origin = await gitText(source, ['config', '--get', 'remote.origin.url'], { ok: [1] });
  if (origin) await git(join(worktree, path), ['remote', 'set-url', '--', 'origin', origin]);
}

/** Those that `.gitmodules` names and the index really holds. */
async function declaredIn(worktree: string): Promise<{ name: string; path: string }[]> {
  if (!(await exists(join(worktree, '.gitmodules')))) return [];
  const pattern = '^submodule\\..*\\.path$';
  const [settings, index] = await Promise.all([
    git(worktree, ['config', '-z', '--file', '.gitmodules', '--get-regexp', pattern], { ok: [1] }),
    git(worktree, ['ls-files', '-z', '--stage']),
  ]);
  const links = index.stdout
    .split('\0')
    .filter((entry) => entry.startsWith(`${GITLINK} `))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
  return Array.from(
    settings.stdout.matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g),
    ([, name = '', path = '']) => ({ name, path }),
  ).filter(({ path }) => links.includes(path));
}
