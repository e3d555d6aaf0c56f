/**
 * Logs in to private registries for package managers in the sandbox, which never hold the token. The
 * sandbox's proxy hands it their connections. They keep the registry's real address, so lockfiles do.
 */
import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  request as send,
  type ServerResponse,
} from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createSecureContext, TLSSocket } from 'node:tls';
import { EnvHttpProxyAgent } from 'undici';
import { messageOf } from '../../../shared/errors';
import { trustSystemCertificates } from '../../lib/network/certificates';
import { type Proxies, withScheme } from '../../lib/network/proxy';
import { hostnameOf, portOf } from '../../lib/network/url';
import { certificateFor } from './certificate';
import type { Registry } from './settings';

export interface RelayOptions {
  /** The strongest last. */
  registries: Registry[];
  socket: string;
  proxies?: Proxies;
  /** As npm's `cafile` or `ca`, and `strict-ssl`. */
  tls: { ca?: string; rejectUnauthorized: boolean };
}

export interface Relay {
  /** What package managers must trust. */
  certificate: string;
  /** A connection on which the relay answers as this registry. */
  connect: (registry: URL) => Promise<Socket>;
  close: () => Promise<void>;
}

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|transfer-encoding|upgrade|te|expect|host)$/;
/** Where registries manage accounts, and where some hand out a token. A package's `/-/` has a file. */
const ACCOUNTS =
  /\/-\/(user|npm\/v1\/(tokens|user)|v1\/(login|done))(\/|$)|\/api\/npm\/([^/]+\/)?auth(\/[^/]*)?$/i;
const AUDIT = /\/-\/npm\/v1\/security\/[\w/]+$/;
const REFUSAL = 'In the sandbox, a private registry can only be read.';

const endToEnd = <T>(headers: NodeJS.Dict<T>): NodeJS.Dict<T> =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));

function refuse(response: ServerResponse, status: number, error: string): void {
  if (response.headersSent) response.destroy();
  else {
    response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(JSON.stringify({ error }));
  }
}

/** As npm does: the longest path that fits, or else the host's, as tarballs may lie beside it. */
function registryFor(url: URL, registries: Registry[]): Registry | undefined {
  const onHost = registries.filter((registry) => registry.url.origin === url.origin);
  const fitting = onHost
    .filter((registry) => url.pathname.startsWith(registry.url.pathname))
    .sort((a, b) => a.url.pathname.length - b.url.pathname.length);
  return (fitting.length === 0 && url.pathname.endsWith('.tgz') ? onHost : fitting).at(-1);
}

export async function openRelay({
  registries,
  socket,
  proxies,
  tls,
}: RelayOptions): Promise<Relay> {
  // Through a proxy, pnpm checks the certificate of an IP address against `localhost`.
  const hosts = new Set(['localhost', ...registries.map(({ url }) => hostnameOf(url))]);
  const { key, cert } = await certificateFor([...hosts]);
  const secureContext = createSecureContext({ key, cert });
  await trustSystemCertificates();
  const upstream = new EnvHttpProxyAgent({
    httpProxy: withScheme(proxies?.httpProxy ?? ''),
    httpsProxy: withScheme(proxies?.httpsProxy ?? ''),
    noProxy: `localhost,127.0.0.1,[::1],${proxies?.noProxy ?? ''}`,
    connect: tls,
    requestTls: tls,
  });
  /** By connection: where its tunnel leads. The Host header has no say in that. */
  const tunnels = new WeakMap<object, string>();

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET' } = request;
    const url = new URL(request.url ?? '/', tunnels.get(request.socket));
    const path = decodeURIComponent(url.pathname).replace(/\/+/g, '/');
    const isRead = method === 'GET' || method === 'HEAD';
    const isAllowed =
      registries.some((registry) => registry.url.origin === url.origin) &&
      (isRead || (method === 'POST' && AUDIT.test(path))) &&
      !ACCOUNTS.test(path) &&
      !/(^|\/)\.\.[/;]/.test(path);
    if (!isAllowed) {
      refuse(response, 403, REFUSAL);
      return;
    }

    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const answer = await upstream.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: {
        ...endToEnd(request.headers),
        authorization: registryFor(url, registries)?.header,
      },
      body: isRead ? null : request,
      signal: gone.signal,
    });
    // A session's cookie would be as good as the token.
    const { 'set-cookie': cookie, ...headers } = endToEnd(answer.headers);
    await pipeline(answer.body, response.writeHead(answer.statusCode, headers));
  }

  const connections = new Set<Duplex>();
  const server = createServer((request, response) => {
    forward(request, response).catch((error: unknown) =>
      refuse(response, 502, `Kumiki could not reach the registry: ${messageOf(error)}`),
    );
  });
  server.on('connection', (connection: Duplex) => {
    connections.add(connection.on('close', () => connections.delete(connection)));
  });
  server.on('connect', ({ url: authority }: IncomingMessage, client: Duplex) => {
    client.on('error', () => undefined);
    // Some clients open a tunnel for plain HTTP too.
    const target = registries.find(
      ({ url }) => `${url.hostname}:${portOf(url)}` === authority,
    )?.url;
    if (!target) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    const inner =
      target.protocol === 'https:'
        ? new TLSSocket(client, { isServer: true, secureContext })
        : client;
    tunnels.set(inner, target.origin);
    server.emit('connection', inner);
  });
  await once(server.listen(socket), 'listening');

  return {
    certificate: cert,
    async connect(url) {
      const path = `${url.hostname}:${portOf(url)}`;
      const tunnel = send({ socketPath: socket, method: 'CONNECT', path, agent: false }).end();
      const [, connection] = (await once(tunnel, 'connect')) as [IncomingMessage, Socket];
      return connection;
    },
    async close() {
      server.close();
      for (const connection of connections) connection.destroy();
      await upstream.destroy();
    },
  };
}
