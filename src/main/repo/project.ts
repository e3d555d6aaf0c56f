/** What the user sees, trusts and keeps of a repository, before any team of it. */
import { join, resolve } from 'node:path';
import type { OutputOf } from '../../shared/contract';
import { KumikiError } from '../../shared/errors';
import { itemsOf, keptCommands } from '../../shared/project/remembered';
import { projectFolder } from '../project/folder';
import { configuredCommands } from '../project/in-effect';
import { proposeFor } from '../project/manifests/proposal';
import { forget, listRemembered, readRemembered, updateRemembered } from '../project/remembered';
import { readRoles } from '../project/context/roles';
import { type Project, readProject } from '../project/settings';
import { grantTrust } from '../project/trust';
import { currentBranch, listBranches } from '../git/refs';
import { openAndRecover } from '../git/open';
import { git } from '../git/run';
import { behindUpstream } from '../git/read/upstream';
import type { Home } from '../store/home';
import type { UserEnvironment } from './user-environment';
import type { Commands } from '../../shared/project/commands';
import { mergeGrants, type SomeGrants } from '../../shared/project/sandbox';

/** The project that `path` lies in: a repository's root, or a sub-folder of it. */
export async function openProject(
  { home, claudeHome }: UserEnvironment,
  path: string,
): Promise<{ root: string; folder?: string; project: Project }> {
  const { root } = await openAndRecover(path);
  const folder = await projectFolder(root, path);
  return { root, folder, project: await readProject({ home, claudeHome, repo: root, folder }) };
}

export async function inspectProject(
  user: UserEnvironment,
  path: string,
): Promise<OutputOf<'repo.inspect'>> {
  const { home, claudeHome, env } = user;
  // A path that is typed into the window has been through no shell.
  const start = path.replace(/^~(?=\/|$)/, () => env.HOME ?? '~');
  const { root, folder, project } = await openProject(user, start);
  const [branch, branches, behind, status, proposed, { roles }] = await Promise.all([
    currentBranch(root),
    listBranches(root),
    behindUpstream(root),
    git(root, ['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames']),
    proposeFor(root, folder),
    readRoles({ claudeHome, repo: root, folder }),
  ]);
  const configured = configuredCommands(project);
  return {
    root,
    path: join(root, folder ?? ''),
    branch,
    branches: branches.map(({ name }) => name),
    behind,
    uncommitted: status.stdout.split('\0').length - 1,
    configured,
    remembered: keptCommands(await readRemembered(home, root), folder, configured),
    proposed,
    roles: roles.map(({ name, description }) => ({ name, description })),
    trust: project.trust,
    ignored: project.ignored,
  };
}

export async function trustProject(
  user: UserEnvironment,
  repo: string,
  digest: string,
): Promise<void> {
  const { root, folder, project } = await openProject(user, repo);
  if (project.trust.digest !== digest) {
    const message = `The commands of ${root} changed after you saw them: look at them again.`;
    throw new KumikiError('untrusted', message);
  }
  await grantTrust(user.home, join(root, folder ?? ''), digest);
}

export async function rememberForProject(
  user: UserEnvironment,
  { repo, grants, ...commands }: Commands & { repo: string; grants?: SomeGrants },
): Promise<void> {
  const { root, folder, project } = await openProject(user, repo);
  const configured = configuredCommands(project);
  await updateRemembered(user.home, root, (kept) => {
    const both = { ...kept.commands?.[folder ?? '.'] };
    for (const kind of ['setup', 'check'] as const) {
      const command = commands[kind]?.trim();
      if (command !== undefined) both[kind] = { command, insteadOf: configured[kind] };
    }
    return {
      ...kept,
      commands: { ...kept.commands, [folder ?? '.']: both },
      grants: mergeGrants(kept.grants, grants),
    };
  });
}

export async function forgetOfProject(home: Home, repo: string, item?: string): Promise<void> {
  // A repository that is gone can still be forgotten.
  const isListed = (await listRemembered(home)).some((kept) => kept.repo === resolve(repo));
  const root = isListed ? resolve(repo) : (await openAndRecover(repo)).root;
  if (item === undefined) return forget(home, root);
  await updateRemembered(home, root, (kept) => {
    const rest = itemsOf(kept).find(({ text }) => text === item)?.rest;
    if (rest) return rest;
    throw new KumikiError('not_found', `Nothing like "${item}" is kept for ${root}.`);
  });
}
