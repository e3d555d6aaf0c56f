import { gitText, type GitOptions } from '../run';
import type { Change } from './changes';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  /** When it was committed, and when it was first written. git keeps whole seconds. */
  committedAt: number;
  writtenAt: number;
  /** `date` is as a commit's header has it: seconds and a time zone. */
  author: { name: string; email: string; date: string };
  subject: string;
  message: string;
}

const FIELDS = ['%H', '%T', '%P', '%ct', '%an', '%ae', '%ad', '%s', '%B'];
const FORMAT = ['--no-commit-header', '--date=raw', `--format=${FIELDS.join('%x00')}%x00`];
/** More would slow git down, and find little more. */
const MOST_PATHS = 200;

/** The commits that `git rev-list` gives for these arguments. */
export async function readCommits(
  cwd: string,
  args: string[],
  options?: GitOptions,
): Promise<Commit[]> {
  const fields = (await gitText(cwd, ['rev-list', ...FORMAT, ...args], options)).split('\0');
  const commits: Commit[] = [];
  for (let at = 0; at < fields.length - 1;) {
    const take = (): string => fields[at++] ?? '';
    const [id, tree, parents, time] = [take().trim(), take(), take(), take()];
    const author = { name: take(), email: take(), date: take() };
    commits.push({
      id,
      tree,
      parents: parents.split(' ').filter(Boolean),
      committedAt: Number(time),
      writtenAt: parseInt(author.date, 10),
      author,
      subject: take(),
      message: take().trimEnd(),
    });
  }
  return commits;
}

export const commitsById = (commits: Commit[]): Map<string, Commit> =>
  new Map(commits.map((commit) => [commit.id, commit]));

/** The commits that its message says it reverts. */
export const revertsOf = ({ message }: Commit): string[] =>
  message.match(/(?<=^This reverts commit )[0-9a-f]{40,}/gm) ?? [];

/** Of `revisions`, newest first, the commits that touch a file which `changes` do. */
export function commitsTouching(
  cwd: string,
  revisions: string[],
  changes: Change[],
  ...flags: string[]
): Promise<Commit[]> {
  const paths = changes.map(({ name }) => name).filter((name) => !/[\r\n]/.test(name));
  const lines = [...revisions, '--', ...paths.slice(0, MOST_PATHS), ''];
  return readCommits(cwd, ['--full-history', ...flags, '--stdin'], {
    input: Buffer.from(lines.join('\n'), 'latin1'),
    env: { GIT_LITERAL_PATHSPECS: '1' },
  });
}
