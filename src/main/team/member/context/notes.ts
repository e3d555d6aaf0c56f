/** The team's notes as members have them: a tool to add one, and a letter with what is new. */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { KumikiError } from '../../../../shared/errors';
import { LIMITS } from '../../../../shared/limits';
import type { Letter } from '../../../../shared/messages/letter';
import { SYSTEM } from '../../../../shared/names';
import { type TeamTool, teamTool } from '../../../engines/engine';
import { sha256 } from '../../../lib/digest';
import { asInformation } from '../../../lib/text';
import type { Notes } from '../../../store/notes';
import type { ActivityLog } from '../../activity-log';

export const TEAM_NOTES = 'team_notes';

/** A member's note ends with its name. Any other line is the user's. */
const SIGNED = /^- .* \(by [^()]+\)$/;

export const addNote = (caller: string, notes: Notes, activity: ActivityLog): TeamTool =>
  teamTool({
    name: 'AddNote',
    description:
      'Adds a line to the team’s notes, which every member gets with its next task or message. It is for what all should know from now on: a decision, a convention, a command that works. Progress and reports do not belong there.',
    input: z.object({
      text: z.string().trim().min(1).max(500),
      replaces: z
        .string()
        .trim()
        .min(1)
        .optional()
        .describe('Some words of a member’s note that no longer holds, to remove it.'),
    }),
    readOnly: false,
    async run({ text, replaces }) {
      const note = `- ${text.replace(/\s+/g, ' ')} (by ${caller})`;
      await notes.update((page) => {
        const lines = page.split('\n');
        if (lines.includes(note)) return page;
        const old = replaces
          ? lines.filter((one) => SIGNED.test(one) && one.includes(replaces))
          : [];
        if (replaces && old.length !== 1) {
          const message = `${old.length} notes by members have those words: quote words that only one has.`;
          throw new KumikiError('invalid', message);
        }
        return [...lines.filter((line) => line !== old[0]), note].join('\n');
      });
      activity.notice({
        level: 'info',
        member: caller,
        text: `Added to the team’s notes: ${text}`,
      });
      return 'Noted.';
    },
  });

const markOf = (page: string): string => `notes:${page.length}:${sha256(page).slice(0, 16)}:`;

/** `last` is the newest such letter that the model can still see. */
export function notesLetter(stored: string, last?: Letter): Letter | undefined {
  // An editor can make the file any length.
  const page = stored.slice(0, LIMITS.notes);
  const seen = last?.id ?? markOf('');
  if (seen.startsWith(markOf(page))) return undefined;
  const length = Number(seen.split(':')[1]);
  const isAddition =
    last && page[length] === '\n' && seen.startsWith(markOf(page.slice(0, length)));
  const text = isAddition
    ? asInformation('Added to the team’s notes', page.slice(length + 1))
    : asInformation(`The team’s notes${last ? ', in place of the earlier ones' : ''}`, page);
  return { id: markOf(page) + randomUUID(), from: SYSTEM, type: TEAM_NOTES, text };
}
