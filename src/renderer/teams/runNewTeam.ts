import type { InputOf, OutputOf } from '../../shared/contract';
import { teamOn } from '../../shared/hosts/host-teams';
import { sameName } from '../../shared/names';
import { useApp } from '../state/app';
import { callApi, callOn } from '../state/bridge';

function isRunning(name: string): boolean {
  return useApp.getState().teams.some(({ id, state }) => sameName(id, name) && state === 'running');
}

/**
 * Makes a team and runs it, which takes until the model has answered. If the user cancels before
 * that, the team is stopped and deleted, and nothing is answered. Its name must be free.
 */
export async function runNewTeam(
  host: string,
  input: InputOf<'team.run'>,
  cancelled: AbortSignal,
): Promise<OutputOf<'team.run'> | undefined> {
  const team = teamOn(host, input.name);
  const making = callOn(host, 'team.run', input);

  // There is nothing to stop until the run has begun.
  const stoppable = Promise.withResolvers<undefined>();
  const look = (): void => {
    if (cancelled.aborted && isRunning(team)) stoppable.resolve(undefined);
  };
  cancelled.addEventListener('abort', look);
  const unsubscribe = useApp.subscribe(look);
  await Promise.race([making, stoppable.promise]).finally(unsubscribe);
  if (!cancelled.aborted) return making;

  await Promise.all([making, callApi('team.stop', { team })]);
  await callApi('team.delete', { team });
  return undefined;
}
