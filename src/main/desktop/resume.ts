import { messageOf } from '../../shared/errors';
import type { TeamSummary } from '../../shared/views';
import type { Connection } from '../client/connection';
import type { Log } from './log';

/** Goes on with the runs that a quit or a crash cut off. */
export async function resumeInterrupted(
  connection: Connection,
  teams: TeamSummary[],
  log: Log,
): Promise<void> {
  async function resume({ id: team }: TeamSummary): Promise<void> {
    try {
      // Resuming would end a pause or a draft, which only the user may do.
      const { paused, draft } = await connection.call('team.show', { team });
      if (paused === true || draft) return;
      await connection.call('team.resume', { team });
      log.info(`Resumed ${team}`);
    } catch (error) {
      // The team's banner offers to try again, and the cause is shown then.
      log.error(`Could not resume ${team}: ${messageOf(error)}`);
    }
  }

  await Promise.all(teams.filter(({ state }) => state === 'interrupted').map(resume));
}
