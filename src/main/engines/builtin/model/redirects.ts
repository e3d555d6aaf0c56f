import { CORRECT_URL, ModelError } from './errors';

const MAX_REDIRECTS = 5;
/** The others would turn the request into one with no body. */
const KEEPS_REQUEST = [307, 308];

/** Follows redirects only within the server: `fetch` would take `x-api-key` to any other. */
export async function fetchWithin(
  send: (url: URL, init: RequestInit) => Promise<Response>,
  url: URL,
  init: RequestInit | undefined,
): Promise<Response> {
  let target = url;
  for (let redirects = 0; ; redirects++) {
    const response = await send(target, { ...init, redirect: 'manual' });
    const location = response.headers.get('location');
    if (location === null || response.status < 300 || response.status >= 400) return response;
    await response.body?.cancel();
    target = new URL(location, target);
    const keepsRequest = KEEPS_REQUEST.includes(response.status) || !init?.body;
    if (target.origin !== url.origin || !keepsRequest || redirects >= MAX_REDIRECTS) {
      throw new ModelError('rejected', {
        problem: `${url.origin} redirects to ${target.origin}${target.pathname}, where the key is not sent`,
        fix: CORRECT_URL,
      });
    }
  }
}
