import { join, relative } from 'node:path';
import { exists, namesIn } from '../../store/files';
import { operationIn } from '../worktree/admin';
import { entryAt } from '../paths';
import { readCommits } from '../read/log';
import { gitLines, type GitOptions } from '../run';
import type { Repository } from '../repository';
import { commitLine } from './commits';
import type { Subject } from './identity';
import { risk, type Risk } from './risk';

/** The git folders of the submodules of `gitDir`, at any depth. A name may hold slashes. */
export async function moduleFolders(gitDir: string): Promise<string[]> {
  const below = async (folder: string): Promise<string[]> => {
    if (!(await entryAt(folder))?.isDirectory()) return [];
    if (await exists(join(folder, 'HEAD'))) return [folder, ...(await moduleFolders(folder))];
    const children = (await namesIn(folder)).map((name) => below(join(folder, name)));
    return (await Promise.all(children)).flat();
  };
  return below(join(gitDir, 'modules'));
}

/** A submodule's history goes with the worktree, whether or not it is still checked out. */
export async function inspectModules(
  repo: Repository,
  { admin, path }: Subject,
  embedded: string[],
): Promise<Risk[]> {
  const kept = (await moduleFolders(admin)).map((gitDir) => ({
    gitDir,
    name: relative(join(admin, 'modules'), gitDir),
    twin: join(repo.commonDir, relative(admin, gitDir)),
  }));
  const inside = embedded.map((gitDir) => ({
    gitDir,
    name: relative(path, join(gitDir, '..')),
    twin: join(repo.root, relative(path, gitDir)),
  }));

  const risks: Risk[] = [];
  for (const { gitDir, name, twin } of [...kept, ...inside]) {
    const operation = await operationIn(gitDir);
    if (operation) {
      const text = `A ${operation} is under way in the submodule ${name}.`;
      risks.push({ kind: 'operation', text, items: [] });
    }
    const others = await namesIn(join(gitDir, 'worktrees'));
    const where = `the submodule ${name}`;
    risks.push(
      ...risk('repository', others, [
        `worktree depends on ${where}.`,
        `worktrees depend on ${where}.`,
      ]),
      ...risk('commits', await unpushed(gitDir, twin), [
        `commit in ${where} was never pushed.`,
        `commits in ${where} were never pushed.`,
      ]),
    );
  }
  return risks;
}

/** The commits that neither a remote has, nor `twin`: the same submodule in the main checkout. */
async function unpushed(gitDir: string, twin: string): Promise<string[]> {
  const held = (await exists(join(twin, 'HEAD')))
    ? await gitLines(twin, ['rev-list', '--no-walk', '--all'], on(twin))
    : [];
  const input = held.map((id) => `^${id}\n`).join('');
  const args = ['--all', '--reflog', '--ignore-missing', '--stdin', '--not', '--remotes'];
  return (await readCommits(gitDir, args, { ...on(gitDir), input })).map(commitLine);
}

/** Its own working folder may be gone, and git would stop at that. */
function on(gitDir: string): GitOptions {
  return { env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir } };
}
