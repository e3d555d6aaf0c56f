import { mkdir, realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { exists } from '../../store/files';
import { adminNamedBy } from './admin';
import { entryAt } from '../paths';
import { configFlags, git, gitLines, gitText } from '../run';
import { shown } from '../names';
import { linksIn } from '../commit/stage-all';

/** A worktree, or a submodule in one. */
interface Parent {
  folder: string;
  /** The same place in the user's checkout. */
  twin: string;
  /** A repository whose HEAD no agent has written. */
  voucher: string;
  /** Holds the git folders of all the worktree's submodules. The sandbox lets nobody write there. */
  modules: string;
}

/**
 * Checks out a worktree's submodules at the commits that it records. Where `checkout`, the user's,
 * has one already, it is cloned from there: that needs no network and no password.
 * The answer names those that failed.
 *
 * This runs outside the sandbox, among files that an agent can write. So it fetches only from the
 * user's addresses, and enters no repository that it has not made.
 */
export async function updateSubmodules(checkout: string, worktree: string): Promise<string[]> {
  if (!(await exists(join(worktree, '.gitmodules')))) return [];
  const modules = join(await adminNamedBy(worktree), 'modules');
  return updateIn({ folder: worktree, twin: checkout, voucher: checkout, modules });
}

async function updateIn(parent: Parent): Promise<string[]> {
  const { folder, twin, modules } = parent;
  const problems: string[] = [];
  for (const { name, path } of await declaredIn(folder)) {
    const [source, target] = [join(twin, path), join(folder, path)];
    try {
      await requireKnownAddress(parent, name);
      await mkdir(modules, { recursive: true });
      const isThere = await isOwnClone(target, modules);
      if (!isThere && (await exists(join(source, '.git')))) {
        await cloneFrom(source, folder, name, path);
      } else {
        await git(folder, update(path, '--init'));
      }
      problems.push(
        ...(await updateIn({ folder: target, twin: source, voucher: target, modules })),
      );
    } catch (error) {
      problems.push(`The submodule ${path} could not be checked out. ${messageOf(error)}`);
    }
  }
  return problems;
}

/** git takes the address from the repository's settings, and else from `.gitmodules`. */
async function requireKnownAddress({ folder, voucher }: Parent, name: string): Promise<void> {
  const addresses = (cwd: string, ...from: string[]): Promise<string[]> =>
    gitLines(cwd, ['config', ...from, '--get-all', `submodule.${name}.url`], { ok: [1, 128] });
  if ((await addresses(folder)).length > 0) return;
  const known = await addresses(voucher, '--blob', 'HEAD:.gitmodules');
  const wanted = await addresses(folder, '--file', '.gitmodules');
  if (wanted.length > 0 && wanted.every((address) => known.includes(address))) return;
  throw new Error(
    `Your checkout does not name its address. If you trust the one in .gitmodules, run "git submodule update --init" in ${folder}.`,
  );
}

/** False if nothing is there yet. Any other repository's settings could name programs to run. */
async function isOwnClone(target: string, modules: string): Promise<boolean> {
  const pointer = await entryAt(join(target, '.git'));
  if (!pointer) return false;
  const gitDir = pointer.isFile() ? await realpath(await adminNamedBy(target)) : '';
  if (gitDir.startsWith((await realpath(modules)) + sep)) return true;
  throw new Error(`Another repository is in its place: move ${target} away.`);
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
  const [settings, links] = await Promise.all([
    git(worktree, ['config', '-z', '--file', '.gitmodules', '--get-regexp', pattern], { ok: [1] }),
    linksIn(worktree).then((names) => names.map(shown)),
  ]);
  return Array.from(
    settings.stdout.matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g),
    ([, name = '', path = '']) => ({ name, path }),
  ).filter(({ path }) => links.includes(path));
}

/** Of the links to other repositories in `tree`, those that name no submodule to fetch. */
export async function undeclaredLinks(
  cwd: string,
  tree: string,
  links: string[],
): Promise<string[]> {
  if (links.length === 0) return [];
  const query = ['config', '-z', '--blob', `${tree}:.gitmodules`, '--get-regexp', '\\.path$'];
  const settings = (await git(cwd, query, { ok: [1, 128] })).stdout.split('\0');
  const declared = settings.map((setting) => setting.slice(setting.indexOf('\n') + 1));
  return links.filter((path) => !declared.includes(path));
}
