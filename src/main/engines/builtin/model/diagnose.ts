import { APIConnectionError, APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk';
import { SET_WORKSPACE } from './credentials';
import { ModelError } from './errors';

/** A fault that may pass. */
export interface PassingFault {
  /** `connection`: this machine, or the gateway, has no way through to the API. */
  kind: 'throttled' | 'server' | 'stalled' | 'connection';
  /** For the user, such as "rate limited". */
  reason: string;
  retryAfterMs?: number;
}

export interface Scene {
  url: string;
  /** Absent when the request was for no model in particular. */
  model?: string;
  redact: (text: string) => string;
}

/** An error event in a stream has a type but no status. */
const STATUS_OF_TYPE: Partial<Record<string, number>> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  overloaded_error: 529,
};

// The API gives these with no error code, so only their words tell them apart.
const TOO_LONG = /(prompt|input) is too long|exceeds? (the )?context|context (length|window)/i;
const NO_CREDIT = /credit balance|usage limits?\b/i;
const WORKSPACE = /workspace[-_ ]id|^workspace\b.*\bnot found/i;
const CACHE_LIFETIME = /\bttl\b/i;
const OUTPUT_LIMIT = /max_(completion_|output_)?tokens/i;

const MAX_QUOTE = 300;
const SMALLEST_OUTPUT_LIMIT = 1000;

function retryAfterOf(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after') ?? '';
  const wait = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number.parseFloat(value) * 1000,
    Date.parse(value) - Date.now(),
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** Node's code for a network failure, such as ECONNREFUSED, from the depths of an error. */
export function systemCodeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'code' in error && typeof error.code === 'string' ? error.code : systemCodeOf(error.cause);
}

const isApiError = (error: unknown): error is APIError => error instanceof APIError;

/** What a failed attempt means: a fault to wait out, or an error that waiting will not cure. */
export function diagnose(error: unknown, scene: Scene): PassingFault | ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof APIConnectionTimeoutError) {
    return { kind: 'stalled', reason: 'no answer in time' };
  }
  if (error instanceof APIConnectionError) {
    if (error.cause instanceof ModelError) return error.cause;
    const code = systemCodeOf(error);
    return { kind: 'connection', reason: code ? `no connection, ${code}` : 'no connection' };
  }
  if (!isApiError(error)) return { kind: 'server', reason: 'the reply broke off' };

  const status = error.status ?? STATUS_OF_TYPE[error.type ?? ''] ?? 500;
  const retryAfterMs = retryAfterOf(error.headers);
  if (error.type === 'billing_error' || error.errorCode?.endsWith('spend_limit_reached')) {
    return refusal(402, error, scene);
  }
  if (status === 429) return { kind: 'throttled', reason: 'rate limited', retryAfterMs };
  if (status === 529) return { kind: 'throttled', reason: 'the API is overloaded', retryAfterMs };
  if (status === 502 || status === 504) {
    return {
      kind: 'connection',
      reason: `the gateway cannot reach the API, ${status}`,
      retryAfterMs,
    };
  }
  if (status >= 500 || status === 408 || status === 409) {
    return { kind: 'server', reason: `server error ${status}`, retryAfterMs };
  }
  return refusal(status, error, scene);
}

/** Gateways and local servers have shapes of their own. A web page is not worth quoting. */
function wordsOf({ apiMessage, error: body, message }: APIError): string | undefined {
  const fields = (body ?? {}) as Record<string, unknown>;
  // Of a body that is not JSON, the SDK keeps only what it puts in its own message.
  const plain =
    body === undefined &&
    /^\d+ (?!status code \(no body\))(.*?)(?: \([^()]*path: [^()]*\))?$/s.exec(message)?.[1];
  return [apiMessage, fields.error, fields.message, fields.detail, body, plain].find(
    (words): words is string => typeof words === 'string' && /^\s*[^\s<]/.test(words),
  );
}

/** If the server refuses so large a `max_tokens`: the limit that it names, or else `usual`. */
export function outputLimitIn(error: unknown, sent: number, usual: number): number | undefined {
  if (!isApiError(error) || error.status !== 400) return undefined;
  const words = wordsOf(error) ?? '';
  if (!OUTPUT_LIMIT.test(words) || TOO_LONG.test(words)) return undefined;
  const named = (words.match(/\b\d{4,}\b/g) ?? []).map(Number);
  return [...named, usual].find((limit) => limit >= SMALLEST_OUTPUT_LIMIT && limit < sent);
}

function refusal(status: number, error: APIError, { url, model, redact }: Scene): ModelError {
  const words = wordsOf(error) ?? `status ${status}`;
  const quote = redact(words).replace(/\s+/g, ' ').slice(0, MAX_QUOTE).replace(/\.$/, '');

  if (WORKSPACE.test(words)) {
    return new ModelError('auth', {
      problem: `${url} wants the key's workspace (${quote})`,
      fix: SET_WORKSPACE,
    });
  }
  if (status === 401 || status === 403) {
    return new ModelError('auth', {
      problem: `${url} did not accept the API key (${quote})`,
      fix: 'correct ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN, or the key in Settings',
    });
  }
  if (status === 402 || NO_CREDIT.test(words)) {
    return new ModelError('credit', {
      problem: `The account has no credit left (${quote})`,
      fix: 'add credit or raise its spend limit',
    });
  }
  if (status === 413 || TOO_LONG.test(words)) {
    return new ModelError('context', {
      problem: `The conversation does not fit the model (${quote})`,
      fix: 'choose a model with a larger context window',
    });
  }
  if (status === 404) {
    return model === undefined
      ? new ModelError('rejected', {
          problem: `${url} has no list of models`,
          fix: "type the model's id instead",
        })
      : new ModelError('unknown_model', {
          problem: `${url} does not know the model "${model}" (${quote})`,
          fix: 'choose another model, or correct the base URL',
        });
  }
  const kind = CACHE_LIFETIME.test(words) ? 'cache_lifetime' : 'rejected';
  return new ModelError(kind, `${url} refused the request: ${quote}.`);
}
