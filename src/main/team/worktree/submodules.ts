import { join } from 'node:path';
import { KumikiError } from '../../../shared/errors';
import { touchedSince } from '../../git/worktree/checkout';
import { shown } from '../../git/names';
import { mergeBase, resolveCommit } from '../../git/refs';
import { linksIn } from '../../git/commit/stage-all';
import { quote } from '../../lib/quote';
import { exists } from '../../store/files';
import type { CommandRunner } from '../../exec/command-runner';
import type { TeamBranch } from '../team-branch';

/** It honours a submodule's own `ignore` setting, but none that hides the state of them all. */
const STATUS = [
  ...['-c', 'diff.ignoreSubmodules=none', '-c', 'status.showUntrackedFiles=normal'],
  ...['--literal-pathspecs', 'status', '--porcelain=v2', '-z', '--no-renames', '--'],
];
const EDITED = /^1 .. S.M. (?:\S+ ){5}(.*)/s;
const WITH_NEW_FILES = /^1 .. S..U (?:\S+ ){5}(.*)/s;
const UNPUSHED_HEAD = ['rev-list', '-1', 'HEAD', '--not', '--remotes', '--tags', '--'];
const TIMEOUT_SECONDS = 300;

/**
 * Refuses work in a submodule that the check would see and nobody else would get. The answer names
 * those with untracked files, which are no reason to refuse, as builds leave them too.
 */
export async function vetSubmodules(
  path: string,
  runner: CommandRunner,
  branch: TeamBranch,
): Promise<string[]> {
  if (!(await exists(join(path, '.gitmodules')))) return [];
  const links = (await linksIn(path)).map(shown);
  if (links.length === 0) return [];
  const [status, touched] = await Promise.all([
    sandboxedGit(runner, [...STATUS, ...links]),
    touchedByTask(branch, path),
  ]);
  const named = (pattern: RegExp): string[] =>
    status.split('\0').flatMap((record) => pattern.exec(record)?.[1] ?? []);

  const edited = named(EDITED);
  if (edited.length > 0) {
    throw new KumikiError(
      'refused',
      `Edits inside a submodule cannot land: ${edited.join(', ')}. It is a repository of its own, so undo them (in it, "git diff | git apply -R" works in the sandbox too) and say what must change there. If the project’s build makes them, set "ignore = dirty" for it in .gitmodules.`,
    );
  }
  for (const link of links.filter((one) => touched.includes(one))) {
    if (!(await isOnlyHere(path, runner, link, branch.repo.root))) continue;
    throw new KumikiError(
      'refused',
      `The submodule ${link} is at a commit that only this worktree has, so nobody else could check it out. Put it back at its earlier commit and say what must change there, or ask the user whether that commit may be pushed.`,
    );
  }
  return named(WITH_NEW_FILES);
}

async function touchedByTask(branch: TeamBranch, path: string): Promise<string[]> {
  return touchedSince(path, (await mergeBase(path, await branch.tip(), 'HEAD')) ?? 'HEAD');
}

/** Neither a remote of the submodule nor the user's checkout has the commit that it is at. */
async function isOnlyHere(
  path: string,
  runner: CommandRunner,
  link: string,
  checkout: string,
): Promise<boolean> {
  if (!(await exists(join(path, link, '.git')))) return false;
  const commit = (await sandboxedGit(runner, ['-C', link, ...UNPUSHED_HEAD])).trim();
  if (!commit) return false;
  const usersOwn = join(checkout, link);
  return !((await exists(join(usersOwn, '.git'))) && (await resolveCommit(usersOwn, commit)));
}

/** In the sandbox, as git obeys the submodule's own settings, which a member can write. */
async function sandboxedGit(runner: CommandRunner, args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await runner.run({
    kind: 'other',
    command: `git --no-optional-locks ${args.map(quote).join(' ')}`,
    timeoutSeconds: TIMEOUT_SECONDS,
  });
  if (exitCode === 0) return stdout;
  const cause = exitCode === null ? 'git did not answer in time.' : stderr.trim();
  throw new KumikiError('git', `The submodules could not be checked for edits. ${cause}`);
}
