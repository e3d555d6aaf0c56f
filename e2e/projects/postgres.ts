import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect } from '@playwright/test';

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = '/usr/lib/postgresql';

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A PostgreSQL of the test's own, on loopback alone. */
export async function startPostgres() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  const PATH = [...versions.map((one) => join(DEBIAN, one, 'bin')), process.env.PATH].join(
    delimiter,
  );
  const data = mkdtempSync(join(tmpdir(), 'kumiki-postgres-'));
  // It refuses to run as root.
  const idOf = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const options = { ...user, cwd: data, env: { PATH, LC_ALL: 'C' } };
  execFileSync('initdb', ['-D', data, '-U', 'shop', '-A', 'trust', '--no-sync'], options);

  const port = await freePort();
  const flags = ['-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
  const server = spawn('postgres', flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(server, 'exit');
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  await expect.poll(() => log).toContain('ready to accept connections');

  const url = `postgresql://shop@localhost:${port}/postgres`;
  return {
    port,
    url,
    query: (sql) =>
      execFileSync('psql', ['-XAtc', sql, url], { env: options.env }).toString().trim(),
    async stop() {
      server.kill('SIGINT');
      await ended;
      rmSync(data, { recursive: true, force: true });
    },
  };
}
