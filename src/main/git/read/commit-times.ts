import { gitLines } from '../run';

/** When each was committed, in milliseconds. git keeps whole seconds. */
export async function commitTimes(cwd: string, commits: string[]): Promise<Map<string, number>> {
  if (commits.length === 0) return new Map();
  const args = ['rev-list', '--no-walk', '--timestamp', '--stdin'];
  const lines = await gitLines(cwd, args, { input: `${commits.join('\n')}\n` });
  return new Map(
    lines.map((line) => {
      const [seconds, id = ''] = line.split(' ');
      return [id, Number(seconds) * 1000];
    }),
  );
}
