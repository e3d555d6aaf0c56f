import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { certificateFor } from '../../src/main/exec/registries/certificate';

export const TOKEN = 'made-up-registry-token-4444';

/** A registry on loopback that has `@acme/vat`, for those who bring the token. */
export async function serveRegistry(folder, { secure = false } = {}) {
  mkdirSync(join(folder, 'package'), { recursive: true });
  const manifest = { name: '@acme/vat', version: '1.0.0' };
  writeFileSync(join(folder, 'package/package.json'), JSON.stringify(manifest));
  writeFileSync(join(folder, 'package/index.js'), 'exports.rate = 0.1;\n');
  const tarball = execFileSync('tar', ['-czf', '-', '-C', folder, 'package']);
  const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;

  const requests = [];
  const tls = secure ? await certificateFor(['127.0.0.1']) : undefined;
  const server = tls ? https.createServer(tls) : http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const url = `${secure ? 'https' : 'http'}://127.0.0.1:${port}/`;
  const dist = { tarball: `${url}@acme/vat/-/vat-1.0.0.tgz`, integrity };
  const versions = { '1.0.0': { ...manifest, dist } };
  const files = {
    '/@acme/vat': JSON.stringify({
      ...manifest,
      'dist-tags': { latest: '1.0.0' },
      time: { '1.0.0': '2020-01-01T00:00:00Z' },
      versions,
    }),
    '/@acme/vat/-/vat-1.0.0.tgz': tarball,
  };
  server.on('request', (request, response) => {
    const isKnown = request.headers.authorization === `Bearer ${TOKEN}`;
    const body = files[decodeURIComponent(request.url.split('?')[0])];
    requests.push({ method: request.method, path: request.url, isKnown });
    if (isKnown) response.writeHead(body ? 200 : 404).end(body ?? '{}');
    else response.writeHead(401).end('{}');
  });
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url, port, dist, requests, certificate: tls?.cert, close };
}
