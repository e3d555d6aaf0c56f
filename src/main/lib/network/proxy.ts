import type { LookupFunction } from 'node:net';
import type { Dispatcher, EnvHttpProxyAgent } from 'undici';
import { KumikiError } from '../../../shared/errors';
import { trustSystemCertificates } from './certificates';

/** The proxies that an environment names. An empty one means a direct connection. */
export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

/** On a proxy's machine these would name that machine. */
const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]'];

/** By their settings, so that requests share connections. */
const dispatchers = new Map<string, Dispatcher>();

/** Undefined if the environment names no proxy. As in curl, a lower-case name wins. */
export function proxiesOf(env: NodeJS.ProcessEnv): Proxies | undefined {
  const read = (name: string): string =>
    env[name]?.trim() || (env[name.toUpperCase()]?.trim() ?? '');
  const httpProxy = read('http_proxy');
  const httpsProxy = read('https_proxy');
  return httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy: read('no_proxy') } : undefined;
}

/** A `fetch` for this server that takes the route which the settings give. Node's own ignores them. */
export async function fetchFor(server: URL, proxies: Proxies | undefined): Promise<typeof fetch> {
  const isHere = THIS_MACHINE.includes(server.hostname);
  if (!isHere || server.protocol === 'https:') await trustSystemCertificates();
  if (!proxies || proxies.noProxy === '*' || isHere) return fetch;
  const undici = await import('undici');
  const key = JSON.stringify(proxies);
  const dispatcher = dispatchers.get(key) ?? dispatcherFor(undici.EnvHttpProxyAgent, proxies);
  dispatchers.set(key, dispatcher);
  // A dispatcher works only with the `fetch` of its own version, whose types differ in name alone.
  const routed: typeof undici.fetch = (input, init) => undici.fetch(input, { ...init, dispatcher });
  return routed as unknown as typeof fetch;
}

export function dispatcherFor(
  Agent: typeof EnvHttpProxyAgent,
  proxies: Proxies,
  connect?: { lookup: LookupFunction },
): Dispatcher {
  try {
    return new Agent({
      connect,
      httpProxy: withScheme(proxies.httpProxy),
      httpsProxy: withScheme(proxies.httpsProxy),
      noProxy: proxies.noProxy,
      // Many proxies open tunnels only to port 443.
      proxyTunnel: false,
    });
  } catch {
    // The cause is left out, as it quotes the address with its password.
    throw new KumikiError('invalid', {
      problem: 'HTTPS_PROXY or HTTP_PROXY is not an address like http://proxy.example.com:8080',
      fix: 'correct it',
    });
  }
}

export const withScheme = (proxy: string): string =>
  proxy === '' || proxy.includes('://') ? proxy : `http://${proxy}`;
