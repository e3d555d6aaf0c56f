import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import { aborted } from 'node:util';
import { convert } from 'html-to-text';
import { EnvHttpProxyAgent, fetch, type Response } from 'undici';
import { KumikiError, messageOf } from '../../../shared/errors';
import { formatSize } from '../../../shared/format';
import { trustSystemCertificates } from '../../lib/network/certificates';
import { dispatcherFor, type Proxies } from '../../lib/network/proxy';
import { hostnameOf, portOf } from '../../lib/network/url';
import { isNamed, isPublic, type Named } from './addresses';

export interface FetchAccess {
  /** By the domain rules. It may wait for the user, unless they have named the place already. */
  mayReach: (host: string, url: string, isNamed: boolean) => Promise<boolean>;
  named: () => Named;
  proxies?: Proxies;
}

const MAX_REDIRECTS = 10;
const MAX_BYTES = 5_000_000;
const TIMEOUT_SECONDS = 30;
const REDIRECTS = [301, 302, 303, 307, 308];
const DIRECT: Proxies = { httpProxy: '', httpsProxy: '', noProxy: '' };
const TEXT_TYPE = /^$|^text\/|json|xml|javascript|yaml|toml/;

function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new KumikiError('invalid', `${text} is not an http or https address without a login.`);
}

/**
 * Where this request may connect. A name is looked up only once its domain is allowed, as a look-up
 * too carries data out, and nobody is asked about an address that would be refused anyway.
 */
async function addressesFor(url: URL, access: FetchAccess): Promise<LookupAddress[]> {
  const host = hostnameOf(url);
  const port = portOf(url);
  const permitted = async (): Promise<LookupAddress[]> => {
    const found = await lookup(host, { all: true }).catch((error: unknown) => {
      throw new KumikiError('not_found', `${host} cannot be looked up: ${messageOf(error)}.`);
    });
    const named = access.named();
    const kept = found.filter(({ address }) => isPublic(address) || isNamed(address, port, named));
    if (kept.length > 0) return kept;
    const address = found[0]?.address ?? host;
    const rule = `WebFetch(domain:${isIP(address) === 6 ? `[${address}]` : address})`;
    throw new KumikiError(
      'refused',
      `${url.host} is at the loopback or private address ${address}, which is refused unless the user names it, with the allow rule ${rule}.`,
    );
  };
  const known = isIP(host) || host === 'localhost' ? await permitted() : undefined;
  const isUsers = known?.every(({ address }) => !isPublic(address)) ?? false;
  if (!(await access.mayReach(host, url.href, isUsers))) {
    throw new KumikiError('refused', `The user, or a rule of theirs, does not allow ${host}.`);
  }
  return known ?? permitted();
}

/** So that a second look-up cannot give another answer than the one that was judged. */
const pinnedTo =
  (addresses: LookupAddress[]): LookupFunction =>
  (_host, { all }, answer) =>
    all ? answer(null, addresses) : answer(null, addresses[0]?.address ?? '', addresses[0]?.family);

async function textOf(response: Response, url: URL): Promise<string> {
  const contentType = response.headers.get('content-type')?.toLowerCase() ?? '';
  if (!TEXT_TYPE.test(contentType)) {
    throw new KumikiError('invalid', `${url.href} is ${contentType}, and no text.`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES) {
      throw new KumikiError('refused', `${url.href} is larger than ${formatSize(MAX_BYTES)}.`);
    }
  }
  const bytes = Buffer.concat(chunks);
  const isHtml = contentType.includes('html');
  const declared = contentType + (isHtml ? ` ${bytes.toString('latin1', 0, 1024)}` : '');
  const text = new TextDecoder(/charset=["']?([\w-]+)/i.exec(declared)?.[1]).decode(bytes);
  if (!isHtml) return text;
  return convert(text, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      ...['nav', 'svg', 'img'].map((selector) => ({ selector, format: 'skip' })),
      ...[1, 2, 3, 4, 5, 6].map((n) => ({ selector: `h${n}`, options: { uppercase: false } })),
      { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false } },
    ],
  });
}

/** One request. It gives the page, or where that has moved. */
async function request(
  url: URL,
  access: FetchAccess,
  stop: AbortSignal,
): Promise<{ text: string } | { location: string }> {
  const addresses = await Promise.race([
    addressesFor(url, access),
    aborted(stop, url).then(() => []),
  ]);
  stop.throwIfAborted();
  const isOutside = addresses.every(({ address }) => isPublic(address));
  const proxies = (isOutside && access.proxies) || DIRECT;
  await trustSystemCertificates();
  const dispatcher = dispatcherFor(EnvHttpProxyAgent, proxies, { lookup: pinnedTo(addresses) });
  try {
    const response = await fetch(url, {
      dispatcher,
      redirect: 'manual',
      headers: { accept: 'text/markdown, text/html;q=0.9, */*;q=0.5', 'user-agent': 'Kumiki' },
      signal: AbortSignal.any([stop, AbortSignal.timeout(TIMEOUT_SECONDS * 1000)]),
    });
    const location = response.headers.get('location');
    if (REDIRECTS.includes(response.status) && location) return { location };
    if (response.ok) return { text: await textOf(response, url) };
    throw new KumikiError('refused', `${url.href} answered with status ${response.status}.`);
  } catch (error) {
    stop.throwIfAborted();
    if (error instanceof KumikiError) throw error;
    const cause = (error instanceof Error && error.cause) || error;
    throw new KumikiError('refused', `${url.href} cannot be fetched: ${messageOf(cause)}.`);
  } finally {
    await dispatcher.destroy();
  }
}

/** A page as text. Each redirect is judged like the first address. */
export async function fetchPage(
  address: string,
  access: FetchAccess,
  signal: AbortSignal,
): Promise<{ url: string; text: string }> {
  let url = webUrl(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    // A signal of its own, which takes its listeners with it.
    const answer = await request(url, access, AbortSignal.any([signal]));
    if ('text' in answer) return { url: url.href, text: answer.text };
    url = webUrl(answer.location, url);
  }
  throw new KumikiError('refused', `${address} redirects more than ${MAX_REDIRECTS} times.`);
}
