import type { ServerResponse } from 'node:http';

export type Refusal = readonly [status: number, type: string, message: string, code?: string];

export const REFUSALS = {
  rate_limit: [429, 'rate_limit_error', 'This request would exceed your rate limit.'],
  overloaded: [529, 'overloaded_error', 'Overloaded'],
  server_error: [500, 'api_error', 'Internal server error'],
  bad_key: [401, 'authentication_error', 'API key is invalid.'],
  no_credit: [
    400,
    'invalid_request_error',
    'Your credit balance is too low to access the Anthropic API.',
  ],
  billing: [402, 'billing_error', 'There is an issue with your billing information.'],
  spend_limit: [400, 'invalid_request_error', 'You have reached your specified API usage limits.'],
  spend_cap: [429, 'rate_limit_error', 'The monthly cap is spent.', 'enforced_spend_limit_reached'],
  too_long: [400, 'invalid_request_error', 'prompt is too long'],
  too_large: [413, 'request_too_large', 'Request exceeds the maximum size'],
  invalid: [400, 'invalid_request_error', 'The request is not valid.'],
} as const satisfies Record<string, Refusal>;

/** These strike half way through a reply. `truncated` ends the response as if all were well. */
const STREAM_FAULTS = ['dropped', 'truncated', 'stalled', 'error_event'] as const;
export type StreamFault = (typeof STREAM_FAULTS)[number];

/** `reset` and `silent` strike before the headers; `bad_gateway` is a proxy's HTML page. */
export type ScriptedFault =
  keyof typeof REFUSALS | StreamFault | 'reset' | 'silent' | 'bad_gateway';

export const isStreamFault = (fault: ScriptedFault): fault is StreamFault =>
  STREAM_FAULTS.some((kind) => kind === fault);

export const errorBody = (
  type: string,
  message: string,
  code?: string,
): { type: 'error'; error: object } => ({
  type: 'error',
  error: { type, message, details: code && { error_code: code } },
});

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function refuseRequest(
  response: ServerResponse,
  [status, type, message, code]: Refusal,
): void {
  sendJson(response, status, errorBody(type, message, code));
}

export function failEarly(
  response: ServerResponse,
  fault: Exclude<ScriptedFault, StreamFault>,
  retryAfter: number,
): void {
  if (fault === 'silent') return;
  if (fault === 'reset') {
    response.destroy();
  } else if (fault === 'bad_gateway') {
    response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>502 Bad Gateway</h1>');
  } else {
    if (fault === 'rate_limit') response.setHeader('retry-after', retryAfter);
    refuseRequest(response, REFUSALS[fault]);
  }
}
