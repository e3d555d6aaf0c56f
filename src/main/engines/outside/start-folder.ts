/** The empty folder in which a member's program starts, and which it calls its working directory. */
import { mkdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { fileKey } from '../../../shared/names';
import type { Seat } from '../engine';

export async function makeStartFolder(teamDir: string, member: string): Promise<string> {
  const folder = join(teamDir, 'engines', 'folders', fileKey(member));
  await mkdir(folder, { recursive: true });
  return folder;
}

/** After a `cd` there, the shell would stay, and every later command would find no project. */
export function refuseCommandsIn(
  folder: string,
  seat: Pick<Seat, 'permit' | 'runner'>,
): Seat['permit'] {
  // From the team's folder on, as the home may be spelled with `~` or through a link.
  const ending = folder.split(sep).slice(-4).join(sep);
  return async (call, signal) => {
    const action = call.actionWith(call.input);
    if (action.kind !== 'command' || !action.command.includes(ending)) {
      return seat.permit(call, signal);
    }
    const { roots } = await seat.runner.state();
    return {
      allowed: false,
      reason: `This was not run: ${folder} is an empty folder that is no part of the project. Your worktree is ${roots.worktree}.`,
    };
  };
}
