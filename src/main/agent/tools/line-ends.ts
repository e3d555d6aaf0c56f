import { z } from 'zod';
import { readText } from '../../store/files';

const editSchema = z.looseObject({ old_string: z.string(), new_string: z.string() });

const BARE_LINE_FEED = /(?<!\r)\n/g;

/**
 * An edit's input, with the line ends of the file. A model writes plain ones, which in a CRLF file
 * would match nothing, or leave it with both kinds. One that quotes a CR knows what it is doing.
 */
export async function withLineEndsOf(
  path: string,
  input: unknown,
  maxBytes: number,
): Promise<unknown> {
  const { data: edit } = editSchema.safeParse(input);
  if (!edit || edit.old_string.includes('\r')) return input;
  // The edit itself says why a file cannot be read.
  const text = await readText(path, { maxBytes }).catch(() => undefined);
  if (!text?.includes('\r\n') || text.search(BARE_LINE_FEED) >= 0) return input;
  return {
    ...edit,
    old_string: edit.old_string.replace(BARE_LINE_FEED, '\r\n'),
    new_string: edit.new_string.replace(BARE_LINE_FEED, '\r\n'),
  };
}
