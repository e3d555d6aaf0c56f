import { KumikiError } from '../../shared/errors';
import { branchRef } from './refs';
import { git, gitLines, gitText } from './run';

/** `upstream` is the remote of `into`. The user may push elsewhere: that is then their fork of it. */
export async function destinationOf(
  cwd: string,
  branch: string,
  into: string,
): Promise<{ upstream: string; remote: string; forkOwner?: string }> {
  const remotes = await gitLines(cwd, ['remote']);
  const firstSet = async (...keys: string[]): Promise<string | undefined> => {
    const names = keys.map((key) => gitText(cwd, ['config', '--get', key], { ok: [1] }));
    return (await Promise.all(names)).find((name) => remotes.includes(name));
  };
  const usual = remotes.includes('origin') ? 'origin' : remotes[0];
  const upstream = (await firstSet(`branch.${into}.remote`)) ?? usual;
  if (!upstream) {
    throw new KumikiError(
      'refused',
      'This repository has no remote: add one with "git remote add".',
    );
  }
  const remote = await firstSet(
    `branch.${branch}.pushRemote`,
    `branch.${into}.pushRemote`,
    'remote.pushDefault',
  );
  if (!remote || remote === upstream) return { upstream, remote: upstream };
  const url = await gitText(cwd, ['remote', 'get-url', '--push', '--', remote]);
  return { upstream, remote, forkOwner: url.split(/[/:]/).filter(Boolean).at(-2) };
}

/** Never by force. The user's `pre-push` hook runs. */
export async function pushCommit(
  cwd: string,
  { remote, commit, branch }: { remote: string; commit: string; branch: string },
  signal?: AbortSignal,
): Promise<void> {
  await git(cwd, ['push', '--', remote, `${commit}:${branchRef(branch)}`], { hooks: true, signal });
}

/** Moves only the remote-tracking branch, whose name it gives. */
export async function fetchBranch(
  cwd: string,
  remote: string,
  branch: string,
  signal?: AbortSignal,
): Promise<string> {
  const refspec = `+${branchRef(branch)}:refs/remotes/${remote}/${branch}`;
  const quietly = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  await git(cwd, ['fetch', ...quietly, '--', remote, refspec], { signal });
  return `${remote}/${branch}`;
}
