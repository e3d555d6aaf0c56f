import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { KumikiError } from '../../../../shared/errors';
import { fileKey } from '../../../../shared/names';
import { enter, listeners } from './entrance';
import { openPipe, type Pipe } from './pipe';
import { connectToLoopback } from './port-relays';

/** Where someone's servers may be. */
export interface ServerPlace {
  /** That of the sandbox in which they run, on Linux. */
  entrance?: string;
  /** With no sandbox of its own they are on the host's loopback, and known only by these ports. */
  likelyPorts: number[];
}

export interface OpenServer {
  url: string;
  /** Absent if the server needs no relay. */
  relay?: { ended: Promise<void>; close: () => void };
}

/** Names the entrance of a member's shell, so that any process of the user's can find it. */
export const entranceRecord = (stateDir: string, member: string): string =>
  join(stateDir, 'entrances', fileKey(member));

export async function recordEntrance(record: string, entrance: string): Promise<void> {
  await mkdir(dirname(record), { recursive: true });
  await writeFile(record, entrance);
}

/** Undefined if there is no sandbox, or it has ended. */
const inSandbox = async (entrance?: string): Promise<Map<number, string> | undefined> =>
  entrance ? listeners(entrance).catch(() => undefined) : undefined;

async function onHost(ports: number[]): Promise<number[]> {
  const tries = [...new Set(ports)].map((port) =>
    connectToLoopback(port).then(
      (socket) => (socket.destroy(), [port]),
      () => [],
    ),
  );
  return (await Promise.all(tries)).flat();
}

/** The ports on which servers listen now, the likely ones first. */
export async function listServers({ entrance, likelyPorts }: ServerPlace): Promise<number[]> {
  const ports = await inSandbox(entrance);
  if (!ports) return onHost(likelyPorts);
  const unlikely = (port: number): number => Number(!likelyPorts.includes(port));
  return [...ports.keys()].sort((a, b) => unlikely(a) - unlikely(b) || a - b);
}

/**
 * Listens on loopback, for a server that is elsewhere. On its own port a page's links to itself work,
 * but it must not stand in for a server of the user's.
 */
export async function openPipeFor(port: number, dial: () => Promise<Duplex>): Promise<Pipe> {
  const listen = (on: number): Promise<Pipe> => openPipe({ host: '127.0.0.1', port: on }, dial);
  const isTaken = (await onHost([port])).length > 0;
  return listen(isTaken ? 0 : port).catch(() => listen(0));
}

/** Makes a server reachable on the host's loopback, until its sandbox ends. */
export async function openServer(place: ServerPlace, port: number): Promise<OpenServer> {
  const { entrance } = place;
  const ports = await inSandbox(entrance);
  if (!ports && (await onHost(place.likelyPorts)).includes(port)) {
    return { url: `http://localhost:${port}/` };
  }
  const address = ports?.get(port);
  if (!entrance || !address) {
    throw new KumikiError('not_found', `No server is listening on port ${port}.`);
  }

  const sandbox = await enter(entrance, 'wait');
  const gone = new Promise((resolve) => sandbox.on('close', resolve));
  sandbox.on('end', () => sandbox.destroy()).resume();
  const pipe = await openPipeFor(port, () => enter(entrance, address));
  return {
    url: `http://127.0.0.1:${pipe.port ?? port}/`,
    relay: { ended: gone.then(pipe.close), close: () => void sandbox.destroy() },
  };
}

/** The ports of the local addresses in what a server has printed. */
export function portsNamedIn(output: string): number[] {
  const addresses = output.matchAll(
    /http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)/g,
  );
  return [...addresses].map(([, port]) => Number(port)).filter((port) => port < 2 ** 16);
}
