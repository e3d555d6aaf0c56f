import { z } from 'zod';

export const errorCodeSchema = z.enum([
  'invalid',
  'not_found',
  'taken',
  'cycle',
  'refused',
  'busy',
  'untrusted',
  'no_key',
  'model',
  'damaged',
  'git',
  'offline',
  'internal',
]);
export type ErrorCode = z.infer<typeof errorCodeSchema>;

/** The halves of one sentence, for a failure whose fix may be shown apart, as the doctor does. */
export interface ProblemAndFix {
  problem: string;
  fix: string;
}

/** An expected failure. Its message is for the user: the cause, then the fix. */
export class KumikiError extends Error {
  readonly problem?: string;
  readonly fix?: string;

  constructor(
    readonly code: ErrorCode,
    message: string | ProblemAndFix,
    options?: ErrorOptions,
  ) {
    super(typeof message === 'string' ? message : `${message.problem}: ${message.fix}.`, options);
    this.name = 'KumikiError';
    if (typeof message !== 'string') Object.assign(this, message);
  }
}

export const onlyForUser = (): KumikiError =>
  new KumikiError(
    'refused',
    "Only the user may do this, and this is a teammate's shell (KUMIKI_AGENT is set): use the team's tools instead.",
  );

export function failedWith(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof KumikiError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The problems of a failed parse on one line, each with its field. */
export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message))
    .join('; ');
}
