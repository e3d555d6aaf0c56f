/** Unix sockets in a folder of the home that only the user can enter, and that sandboxes hide. */
import { once } from 'node:events';
import { chmod, mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { fileKey } from '../../shared/names';
import { sha256 } from '../lib/digest';
import { explainWrite, hasCode, isMissing, warn } from './errors';
import type { Stop } from './watch';

/** An address holds 104 bytes on macOS and 108 on Linux, and Node silently cuts a longer one. */
const MOST_ADDRESS_BYTES = 100;

export const socketsDirIn = (root: string): string => join(root, 'sockets');

export function teamSocket(root: string, team: string): string {
  return join(socketsDirIn(root), sha256(fileKey(team)).slice(0, 16));
}

export async function makeSocketsDir(dir: string): Promise<void> {
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await chmod(dir, 0o700);
  } catch (error) {
    throw explainWrite(error, dir);
  }
}

/** A long path is reached through a short link to its folder. The socket itself stays there. */
async function addressOf(path: string): Promise<{ address: string; release: Stop }> {
  if (Buffer.byteLength(path) <= MOST_ADDRESS_BYTES) {
    return { address: path, release: () => Promise.resolve() };
  }
  // Not $TMPDIR, which may be as long.
  const folder = await mkdtemp('/tmp/kumiki-');
  await symlink(dirname(path), join(folder, 'to'));
  return {
    address: join(folder, 'to', basename(path)),
    release: () => rm(folder, { recursive: true, force: true }),
  };
}

/** The caller holds the lock that goes with this socket, so one that is there is a dead process's. */
export async function listenAt(path: string, accept: (socket: Socket) => void): Promise<Stop> {
  await makeSocketsDir(dirname(path));
  await rm(path, { force: true });
  const { address, release } = await addressOf(path);
  const open = new Set<Socket>();
  const server = createServer((socket) => {
    open.add(socket.on('close', () => open.delete(socket)));
    accept(socket);
  });
  const stop = async (): Promise<void> => {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of open) socket.destroy();
    await closed;
    await release();
  };
  try {
    await once(server.listen(address), 'listening');
    server.on('error', warn);
    // Whoever watches the folder also hears this, by when the socket takes connections.
    await chmod(path, 0o600);
    return stop;
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Undefined if nobody listens there. */
export async function dial(path: string): Promise<Socket | undefined> {
  const { address, release } = await addressOf(path);
  const socket = connect(address);
  try {
    await once(socket, 'connect');
    // A failure also closes it, which is how its user learns of one.
    return socket.on('error', () => undefined);
  } catch (error) {
    if (isMissing(error) || hasCode(error, 'ECONNREFUSED', 'ECONNRESET')) return undefined;
    throw error;
  } finally {
    await release();
  }
}
