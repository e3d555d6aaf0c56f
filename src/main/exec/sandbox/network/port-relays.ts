import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { KumikiError } from '../../../../shared/errors';
import { connected, openPipe, type Pipe } from './pipe';

/** Where the library's relays to its proxy listen in each sandbox. */
export const PROXY_PORTS = [3128, 1080];
/** A sandbox has no right to listen below this. */
const FIRST_UNPRIVILEGED = 1024;

/** Without `-t`, socat would cut an answer half a second after its request has ended. */
export const SOCAT = 'socat -t 3600';

/** A port as `/proc/net/tcp` has it. */
export const inHex = (port: number): string => port.toString(16).toUpperCase().padStart(4, '0');

/** A line of bash that waits, for a while, until `condition` holds. */
export const awaiting = (condition: string): string =>
  `for _ in {1..1000}; do ${condition} && break; sleep 0.01; done`;

export const listens = (port: number, table: string): string =>
  `grep -qs ":${inHex(port)} 0*:0000 0A" /proc/net/${table}`;

const canRelay = (port: number): boolean =>
  port >= FIRST_UNPRIVILEGED && !PROXY_PORTS.includes(port);

/** A sentence for each granted port that no sandbox can have. */
export function portProblems(ports: number[]): string[] {
  if (process.platform !== 'linux') return [];
  return ports
    .filter((port) => !canRelay(port))
    .map(
      (port) =>
        `Commands in the sandbox cannot reach port ${port}: it relays only ports from ${FIRST_UNPRIVILEGED} up, and uses ${PROXY_PORTS.join(' and ')} itself. Serve it on another port, or name the command in sandbox.outside.`,
    );
}

/** A server on `localhost` may listen on either address. */
export function connectToLoopback(port: number): Promise<Socket> {
  const to = (host: string): Promise<Socket> =>
    connected(connect({ host, port, allowHalfOpen: true, noDelay: true }));
  return to('127.0.0.1').catch(() => to('::1'));
}

/**
 * Brings the host's granted ports into sandboxes, which on Linux have a loopback network of their own.
 * In the sandbox a relay listens on the port, and hands each connection to a Unix socket of ours.
 */
export class PortRelays {
  readonly #pipes = new Map<number, Promise<Pipe>>();

  constructor(
    private readonly folder: string,
    private readonly granted: () => number[],
    private readonly connectTo: (port: number) => Promise<Socket>,
  ) {}

  /** The lines of bash that start the relays in a sandbox. */
  async lines(): Promise<string[]> {
    const ports = this.granted().filter(canRelay);
    await Promise.all(ports.map((port) => this.#open(port)));
    const starts = ports.flatMap((port) =>
      [`TCP4-LISTEN:${port},bind=127.0.0.1`, `TCP6-LISTEN:${port},bind=[::1]`].map(
        (address) =>
          `(${SOCAT} '${address},fork,reuseaddr,nodelay,backlog=512' UNIX-CONNECT:${this.#path(port)} &) </dev/null &>/dev/null`,
      ),
    );
    const waits = ports.flatMap((port) => [
      awaiting(listens(port, 'tcp')),
      `grep -qs . /proc/net/if_inet6 && ${awaiting(listens(port, 'tcp6'))}`,
    ]);
    return [...starts, ...waits];
  }

  async close(): Promise<void> {
    for (const pipe of this.#pipes.values()) (await pipe.catch(() => undefined))?.close();
  }

  #path(port: number): string {
    return join(this.folder, `port-${port}.sock`);
  }

  #open(port: number): Promise<Pipe> {
    // A sandbox may outlive the grant.
    const dial = (): Promise<Socket> =>
      this.granted().includes(port)
        ? this.connectTo(port)
        : Promise.reject(new KumikiError('refused', `Port ${port} is no longer granted.`));
    const pipe = this.#pipes.get(port) ?? openPipe({ path: this.#path(port) }, dial);
    this.#pipes.set(port, pipe);
    return pipe;
  }
}
