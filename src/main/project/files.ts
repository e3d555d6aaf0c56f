import { readdir, realpath } from 'node:fs/promises';
import type { z } from 'zod';
import { KumikiError, messageOf } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { DamagedFile, unlessMissing } from '../store/errors';
import { parseJson, readText } from '../store/files';
import { holdsPath } from '../lib/paths';

/** A small text file of the user's or of a repository, with plain line ends; undefined if missing. */
export async function readProjectFile(path: string): Promise<string | undefined> {
  const text = await readText(path, { maxBytes: LIMITS.settingsBytes });
  if (text?.includes('\0')) throw new DamagedFile({ path, problem: 'it is not saved as UTF-8' });
  return text?.replace(/\r\n?/g, '\n');
}

/** The same, but a link that leads out of `root` is refused: the text goes to the model. */
export async function readInside(root: string, path: string): Promise<string | undefined> {
  const text = await readProjectFile(path);
  if (text === undefined || holdsPath(await realpath(root), await realpath(path))) return text;
  throw new KumikiError('refused', `${path} was left out: it links to a file outside ${root}.`);
}

/** A JSON file of settings. A missing or empty one holds none. */
export async function readSettingsFile<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  // With one letter misread, a deny rule would match nothing.
  const text = await readText(path, { maxBytes: LIMITS.settingsBytes, exact: true });
  return parseJson(path, text?.trim() ? text : '{}', schema);
}

/** The names in a folder, sorted so that prompts are stable. A missing folder has none. */
export async function sortedNames(folder: string, { recursive = false } = {}): Promise<string[]> {
  return (await unlessMissing(readdir(folder, { recursive })))?.sort() ?? [];
}

/** The result of `read`, or undefined with its failure added to `problems`. */
export async function orProblem<T>(
  problems: string[],
  read: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    problems.push(messageOf(error));
    return undefined;
  }
}
