import ignore from 'ignore';
import { z } from 'zod';
import { KumikiError } from '../../../shared/errors';
import { splitFrontMatter } from './front-matter';

const MAX_PATTERNS = 1000;

const fieldsSchema = z.object({ paths: z.union([z.string(), z.array(z.string())]).nullish() });

/** A file of `.claude/rules`. With no patterns, it applies to every file. */
export function parseRuleFile(path: string, text: string): { patterns: string[]; body: string } {
  const { fields, body } = splitFrontMatter(path, text, fieldsSchema);
  const patterns = [fields.paths ?? []]
    .flat()
    // A comma between braces does not end a pattern.
    .flatMap((list) => list.split(/,(?![^{}]*\})/))
    .map((pattern) => pattern.trim().replace(/^\.\//, '/'))
    .filter(Boolean);
  return { patterns: patterns.includes('**') ? [] : expandBraces(patterns, path), body };
}

/** `*.{ts,tsx}` is `*.ts` and `*.tsx`. */
function expandBraces(patterns: string[], path: string): string[] {
  const expanded = patterns.flatMap((pattern) => {
    const [group, choices] = /\{([^{}]*)\}/.exec(pattern) ?? [];
    if (group === undefined || choices === undefined) return pattern;
    return choices.split(',').map((choice) => pattern.replace(group, () => choice.trim()));
  });
  if (expanded.length > MAX_PATTERNS) {
    throw new KumikiError('damaged', `${path} was left out: it has over ${MAX_PATTERNS} paths.`);
  }
  const isDone = expanded.every((pattern, at) => pattern === patterns[at]);
  return isDone ? expanded : expandBraces(expanded, path);
}

/** Tests a relative path against gitignore patterns. One that leads upwards matches none. */
export function globMatcher(patterns: string[]): (path: string) => boolean {
  const matcher = ignore().add(patterns.map((pattern) => pattern.normalize()));
  return (path) => ignore.isPathValid(path) && matcher.ignores(path.normalize());
}
