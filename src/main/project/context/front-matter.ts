/** Front matter as people write it for Claude Code, which takes more than YAML allows. */
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { describeIssues, KumikiError, messageOf } from '../../../shared/errors';

/** Parsing YAML is slow, and nothing else runs meanwhile. */
const MAX_FRONT_MATTER = 50_000;

/** The fields of roles, skills and rules. Any other `word:` may be part of a description. */
const FIELD =
  /^(name|description|argument-hint|tools|disallowedTools|allowed-tools|model|color|permissionMode|skills|hooks|mcpServers|memory|maxTurns|effort|background|isolation|paths|disable-model-invocation|user-invocable)[ \t]*:/;

/** A name in front matter. YAML reads an empty one as null, and `2024` as a number. */
export const nameField = z
  .union([z.string(), z.number()])
  .nullish()
  .transform((name) => String(name ?? '').trim() || undefined);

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
    const quoted = linesInExamples(lines);
    const end = lines.findIndex((line, at) => at > 0 && isFence(line) && !quoted.has(at));
    if (end < 0) throw new Error('no second --- line ends it.');
    // The first line stays, empty, so that an error names a line of the file.
    const yaml = ['', ...lines.slice(1, end)].map((line) => line.replaceAll('\u00a0', ' '));
    if (yaml.join('\n').length > MAX_FRONT_MATTER) {
      throw new Error(`it is longer than ${MAX_FRONT_MATTER} characters.`);
    }
    const body = lines.slice(end + 1).join('\n');
    return { fields: schema.parse(parseLeniently(yaml, quoted) ?? {}), body: body.trim() };
  } catch (error) {
    const cause = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    const [firstLine = ''] = cause.split(/:?\n/);
    throw new KumikiError('damaged', `${path} was left out for its front matter: ${firstLine}`);
  }
}

/** What looks like a field or a fence between `<example>` and `</example>` is neither. */
function linesInExamples(lines: string[]): Set<number> {
  const inside = new Set<number>();
  let opened: number | undefined;
  for (const [at, line] of lines.entries()) {
    const [opens, closes] = [line.lastIndexOf('<example>'), line.lastIndexOf('</example>')];
    if (closes >= 0 && opened !== undefined) {
      for (let within = opened + 1; within <= at; within++) inside.add(within);
    }
    if (opens !== closes) opened = opens > closes ? at : undefined;
  }
  return inside;
}

function parseLeniently(lines: string[], quoted: Set<number>): unknown {
  try {
    return parseYaml(lines.map(quoteProse).join('\n'));
  } catch {
    return parseYaml(foldProse(lines, quoted).map(quoteGlob).join('\n'));
  }
}

/** As YAML, `description: Fixes #12` would lose its end, and `argument-hint: [file]` be a list. */
function quoteProse(line: string, at: number, lines: string[]): string {
  const [, key, value] = /^(description|argument-hint):[ \t]+([^\s"'|>].*)$/.exec(line) ?? [];
  if (value === undefined || /^[ \t]+\S/.test(lines[at + 1] ?? '')) return line;
  return `${key}: ${JSON.stringify(value.trim())}`;
}

/** Makes one string of a description and all that follows it, up to the next field. */
function foldProse(lines: string[], quoted: Set<number>): string[] {
  const folded = [...lines];
  const starts = [...lines.keys()].filter((at) => !quoted.has(at) && FIELD.test(lines[at] ?? ''));
  for (const [index, start] of starts.entries()) {
    const end = starts[index + 1] ?? lines.length;
    const field = lines.slice(start, end).join('\n');
    const [, key, prose] =
      /^(description|argument-hint):\s*(?:[|>][+-]?\n)?(.*)$/s.exec(field) ?? [];
    if (prose === undefined) continue;
    folded.fill('', start, end)[start] = `${key}: ${JSON.stringify(prose.trim())}`;
  }
  return folded;
}

/** To YAML, a pattern that starts with `*` is an alias, and one with `{` a map. */
function quoteGlob(line: string): string {
  const [, start, glob] = /^(paths:[ \t]+|[ \t]*-[ \t]+)([*{].*)$/.exec(line) ?? [];
  return glob === undefined ? line : `${start}${JSON.stringify(glob.trim())}`;
}
