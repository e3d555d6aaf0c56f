import { z } from 'zod';
import { KumikiError } from '../errors';

/** Asked only where the schema has no sentence of its own. Zod's do not say which field they mean. */
function nameField(issue: z.core.$ZodRawIssue): string {
  const field = issue.path?.join('.') || 'input';
  if (issue.code === 'too_small' && issue.input === '') return `The ${field} cannot be empty.`;
  const usual = z.config().localeError?.(issue);
  return `${field}: ${(typeof usual === 'string' ? usual : usual?.message) ?? 'Invalid input'}.`;
}

/** Checks the input of a command, whoever sent it. */
export function parseInput<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const parsed = schema.safeParse(input, { error: nameField });
  if (parsed.success) return parsed.data;
  const sentences = new Set(parsed.error.issues.map(({ message }) => message));
  throw new KumikiError('invalid', [...sentences].join(' '));
}
