import type { Handlers } from '../../../shared/contract';
import type { notesContract, TeamNotes } from '../../../shared/contract/notes';
import { keptNotes } from '../../project/remembered';
import type { Home } from '../../store/home';
import type { Notes } from '../../store/notes';
import type { Directory } from '../../views/directory';

export function notesHandlers(home: Home, teams: Directory): Handlers<typeof notesContract> {
  async function after(
    team: string,
    change?: (own: Notes, kept: Notes) => Promise<unknown>,
  ): Promise<TeamNotes> {
    const { notes, config } = await teams.control(team);
    const kept = keptNotes(home, (await config.read()).repo);
    await change?.(notes, kept);
    return { text: await notes.read(), kept: await kept.read() };
  }

  return {
    'notes.read': ({ team }) => after(team),
    'notes.write': ({ team, text, base }) => after(team, (own) => own.replace(text, base)),
    'notes.keep': ({ team, keep }) =>
      after(team, async (own, kept) => kept.replace(keep ? await own.read() : '')),
  };
}
