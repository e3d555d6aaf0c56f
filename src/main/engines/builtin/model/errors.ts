import { type ErrorCode, KumikiError, type ProblemAndFix } from '../../../../shared/errors';

type ModelErrorKind =
  | 'auth'
  | 'credit'
  /** The server has never answered this client. */
  | 'unreachable'
  /** A passing fault that did not pass. */
  | 'unavailable'
  /** The conversation does not fit the model. */
  | 'context'
  | 'unknown_model'
  /** The server has no cache entries of an hour. */
  | 'cache_lifetime'
  /** The reply passed a limit on its size. Asking again would only pay for another. */
  | 'oversize'
  | 'rejected';

export const CORRECT_URL = 'correct ANTHROPIC_BASE_URL, or the base URL in Settings';

/** It has no `cause`, since the SDK's errors hold the server's answer, which may quote the key. */
export class ModelError extends KumikiError {
  constructor(
    readonly kind: ModelErrorKind,
    message: string | ProblemAndFix,
    code: ErrorCode = 'model',
  ) {
    super(code, message);
    this.name = 'ModelError';
  }
}

export const isModelError = (error: unknown, kind: ModelErrorKind): error is ModelError =>
  error instanceof ModelError && error.kind === kind;
