import { isTeamsBranch } from '../../../shared/names';
import { branchRef, type Branch } from '../refs';
import { gitLines } from '../run';

export interface Behind {
  branch: string;
  upstream: string;
  commits: number;
}

/** The local branches that lack commits of their upstream, as it was last fetched. */
export async function behindUpstream(cwd: string): Promise<Behind[]> {
  const format = '--format=%(refname:lstrip=2) %(upstream:short) %(upstream:track,nobracket)';
  const lines = await gitLines(cwd, ['for-each-ref', format, 'refs/heads/'], {
    env: { LANGUAGE: 'en' },
  });
  return lines.flatMap((line) => {
    const [, branch = '', upstream = '', commits] = /^(\S+) (\S+) .*behind (\d+)$/.exec(line) ?? [];
    return commits ? { branch, upstream, commits: Number(commits) } : [];
  });
}

/** Those of these local or remote branches that exist, each followed by its upstream or origin's. */
export async function branchesWithUpstreams(cwd: string, names: string[]): Promise<Branch[]> {
  if (names.length === 0) return [];
  const format = '--format=%(refname) %(objectname) %(upstream)';
  const lines = await gitLines(cwd, ['for-each-ref', format, 'refs/heads/', 'refs/remotes/']);
  const refs = new Map(lines.map((line) => [line.split(' ')[0], line.split(' ')]));
  const wanted = names.flatMap((name) => {
    const upstream = refs.get(branchRef(name))?.[2] || `refs/remotes/origin/${name}`;
    return [branchRef(name), `refs/remotes/${name}`, upstream];
  });
  return [...new Set(wanted)].flatMap((ref) => {
    const commit = refs.get(ref)?.[1];
    return commit ? { name: ref.replace(/^refs\/\w+\//, ''), commit } : [];
  });
}

/** A remote has a branch of this name, as it was last fetched or pushed. */
export async function isPushed(cwd: string, branch: string): Promise<boolean> {
  return (await gitLines(cwd, ['for-each-ref', `refs/remotes/*/${branch}`])).length > 0;
}

/** Whether a local or remote branch that is no team's holds the commit. */
export async function isOnOtherBranch(cwd: string, commit: string): Promise<boolean> {
  const flags = ['--format=%(refname)', `--contains=${commit}`];
  const refs = await gitLines(cwd, ['for-each-ref', ...flags, 'refs/heads/', 'refs/remotes/']);
  return refs.some((ref) => !isTeamsBranch(ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '')));
}
