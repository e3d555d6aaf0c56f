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
