import { readdir, realpath } from 'node:fs/promises';
import { z } from 'zod';
import { parse as parseYaml } from 'yaml';
import { describeIssues, KumikiError, messageOf } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { DamagedFile } from '../../store/errors';
import { parseJson, readText, unlessMissing } from '../../store/files';
import { holdsPath } from '../permissions/paths';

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
  const text = await readProjectFile(path);
  return parseJson(path, text?.trim() ? text : '{}', schema);
}

/** The names in a folder, sorted so that prompts are stable. A missing folder has none. */
export async function sortedNames(folder: string, { recursive = false } = {}): Promise<string[]> {
  return (await unlessMissing(readdir(folder, { recursive })))?.sort() ?? [];
}

/** Markdown that starts with YAML between two `---` lines. */
export function splitFrontMatter<T>(
  path: string,
  text: string,
  schema: z.ZodType<T>,
): { fields: T; body: string } {
  const [header = '', yaml = ''] = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/ms.exec(text) ?? [];
  const opensFile = text.startsWith(header);
  try {
    const fields = schema.parse((opensFile ? parseYaml(quoteProse(yaml)) : undefined) ?? {});
    return { fields, body: text.slice(opensFile ? header.length : 0).trim() };
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    const [firstLine = ''] = cause.split('\n');
    throw new KumikiError('damaged', `${path} was left out for its front matter: ${firstLine}`);
  }
}

/** People write `description: Use when: …`, which Claude Code accepts and YAML does not. */
function quoteProse(yaml: string): string {
  return yaml.replace(
    /^(description|argument-hint):[ \t]+([^\s"'|>].*)$(?!\n[ \t]+\S)/gm,
    (_line, key: string, value: string) => `${key}: ${JSON.stringify(value.trim())}`,
  );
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
