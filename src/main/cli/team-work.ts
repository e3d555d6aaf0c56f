import { messageOf } from '../../shared/errors';
import type { Cli } from './cli';
import { stopSignal } from './signals';
import { repoOf, withTrust } from './trust';

/** For work that runs commands, such as a check. A signal would else leave them running. */
export async function stoppable<Result>(cli: Cli, work: () => Promise<Result>): Promise<Result> {
  const stop = stopSignal();
  stop.addEventListener('abort', () => {
    if (cli.interactive) process.stderr.write('\nStopping. Press Ctrl-C again to quit at once.\n');
    cli.close().catch((error: unknown) => cli.warn(messageOf(error)));
  });
  const result = await work();
  if (stop.aborted) cli.warn('It was interrupted, and may not be complete.');
  return result;
}

/** For what a team's run does, and this process does itself while nobody runs the team. */
export function asTeamWork<Result>(
  cli: Cli,
  { team, trust }: { team: string; trust: boolean | undefined },
  act: () => Promise<Result>,
): Promise<Result> {
  return stoppable(cli, () => withTrust(cli, { repo: () => repoOf(cli, team), trust }, act));
}
