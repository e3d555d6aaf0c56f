import { readdir, realpath } from 'node:fs/promises';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { describeIssues, KumikiError, messageOf } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import { DamagedFile } from '../../store/errors';
import { parseJson, readText, unlessMissing } from '../../store/files';
import { holdsPath } from '../permissions/paths';

/** Parsing YAML is slow, and nothing else runs meanwhile. */
const MAX_FRONT_MATTER = 50_000;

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

/** Markdown that may start with YAML between two `---` lines. */
export function splitFrontMatter<T>(
  path: string,
  text: string,
  schema: z.ZodType<T>,
): { fields: T; body: string } {
  const lines = text.trim().split('\n');
  const isFence = (line = ''): boolean => line.trimEnd() === '---';
  try {
    if (!isFence(lines[0])) return { fields: schema.parse({}), body: lines.join('\n') };
    const end = lines.findIndex((line, index) => index > 0 && isFence(line));
    if (end < 0) throw new Error('no second --- line ends it.');
    // The first line stays, empty, so that an error names a line of the file.
    const yaml = ['', ...lines.slice(1, end)].join('\n');
    if (yaml.length > MAX_FRONT_MATTER) {
      throw new Error(`it is longer than ${MAX_FRONT_MATTER} characters.`);
    }
    const fields = schema.parse(parseYaml(quoteProse(yaml.replaceAll('\u00a0', ' '))) ?? {});
    return {
      fields,
      body: lines
        .slice(end + 1)
        .join('\n')
        .trim(),
    };
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    const [firstLine = ''] = cause.split(/:?\n/);
    throw new KumikiError('damaged', `${path} was left out for its front matter: ${firstLine}`);
  }
}

/** A name in front matter. YAML reads an empty one as null, and `2024` as a number. */
export const nameField = z
  .union([z.string(), z.number()])
  .nullish()
  .transform((name) => String(name ?? '').trim() || undefined);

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
