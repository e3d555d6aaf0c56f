import type { z } from 'zod';
import { describeIssues, KumikiError, messageOf, type ProblemAndFix } from '../../shared/errors';

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export const isMissing = (error: unknown): boolean => hasCode(error, 'ENOENT', 'ENOTDIR');

/** What `action` gives, or undefined if its file does not exist. */
export async function unlessMissing<T>(action: Promise<T>): Promise<T | undefined> {
  try {
    return await action;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** A file that cannot be read, and is left as it is. */
export interface Damage {
  path: string;
  problem: string;
}

export class DamagedFile extends KumikiError {
  constructor(readonly damage: Damage) {
    super('damaged', {
      problem: `${damage.path} cannot be read (${damage.problem})`,
      fix: 'repair or remove it',
    });
  }
}

/** Refuses to store what could not be read back. */
export function valid<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new KumikiError('invalid', describeIssues(parsed.error));
  return parsed.data;
}

/** Puts the failures of a write that the user can mend into words. */
export function explainWrite(error: unknown, path: string): unknown {
  const refuse = (message: ProblemAndFix): KumikiError =>
    new KumikiError('refused', message, { cause: error });
  if (hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) {
    return refuse({
      problem: `The disk is full, so ${path} was not changed`,
      fix: 'free some space and try again',
    });
  }
  if (hasCode(error, 'EACCES', 'EPERM', 'EROFS')) {
    return refuse({
      problem: `${path} cannot be written`,
      fix: 'check the permissions of its folder',
    });
  }
  return error;
}

/** What `write` gives. Its failure is put into words, as one to write `path`. */
export function writing<T>(path: string, write: Promise<T>): Promise<T> {
  return write.catch((error: unknown) => {
    throw explainWrite(error, path);
  });
}

/** For a failure that has no caller to go to, such as a listener's. */
export function warn(error: unknown): void {
  process.emitWarning(messageOf(error), 'KumikiWarning');
}
