import { z } from 'zod';
import { LIMITS } from '../limits';

/** A comment on a line of a diff, whether the user, the reviewer or a pull request made it. */
export const lineCommentSchema = z.object({
  path: z.string(),
  line: z.number().int(),
  /** `old`: the line was removed, and has the number that it had before. */
  side: z.enum(['old', 'new']),
  text: z.string(),
  /** The line itself, by which it is found once its number has changed. */
  quote: z.string().max(LIMITS.message).optional(),
  /** Who wrote the comment, if not the user. */
  by: z.string().optional(),
  /** It was made on this task's diff, and not on that of a whole branch. */
  taskId: z.string().optional(),
});
export type LineComment = z.infer<typeof lineCommentSchema>;

/** Enough to know a line by, also in a minified file. */
export const quoteOf = (line: string): string => line.trim().slice(0, 200);

/** An entry for each, as a model or a terminal reads it. */
export function commentLines(comments: LineComment[] = []): string[] {
  return comments.map(({ path, line, side, text, quote, by }) => {
    const remarks = [side === 'old' && 'before your change', by && `from ${by}`].filter(Boolean);
    const place = `${path}:${line}${remarks.length > 0 ? ` (${remarks.join(', ')})` : ''}`;
    return `${place}: ${text}${quote ? `\n> ${quote}` : ''}`;
  });
}
