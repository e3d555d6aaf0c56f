import { messageOf } from '../../shared/errors';
import type { TeamSummary } from '../../shared/views';
import type { Connection } from './connection';

export type ResumeLog = Record<'info' | 'error', (text: string) => void>;

/** Goes on with the runs that a quit or a crash cut off. Gives the teams that it could not resume. */
export async function resumeInterrupted(
  connection: Pick<Connection, 'call'>,
  teams: TeamSummary[],
  log: ResumeLog,
): Promise<string[]> {
  const failed: string[] = [];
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
      failed.push(team);
    }
  }

  await Promise.all(teams.filter(({ state }) => state === 'interrupted').map(resume));
  return failed;
}
