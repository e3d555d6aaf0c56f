import { constants } from 'node:fs';
import { mkdtemp, open, writeFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { KumikiError } from '../../../../shared/errors';
import { connected } from './pipe';
import { awaiting, inHex, SOCAT } from './port-relays';

/*
 * An entrance is a Unix socket on which a sandbox listens, and through which the user reaches the servers
 * in its loopback network. A connection starts with a line: `list`, `wait`, or an address for socat.
 */
const handlerWithout = (relays: number[]): string => `
read -r request
case $request in
  list) exec grep -shvE ':(${relays.map(inHex).join('|')}) ' /proc/net/tcp /proc/net/tcp6 ;;
  wait) exec cat ;;
  *) exec ${SOCAT} FD:0,shut-down "$request,nodelay" ;;
esac`;

/** Linux's flag to open a name and not the file, which Node has no constant for. */
const O_PATH = 0o10000000;
const LIST_TIMEOUT_MS = 10_000;
const MAX_LIST = 4_000_000;
/** A listening socket in `/proc/net/tcp`: its address, its port and state 0A. */
const LISTENER = /^ *\d+: (\w+):(\w{4}) 0+:0000 0A /gm;

/** Makes a folder in `temp` for one sandbox's entrance. The ports of `relays` are not its servers. */
export async function prepareEntrance(
  temp: string,
  relays: number[],
): Promise<{ folder: string; path: string; lines: string[] }> {
  const folder = await mkdtemp(join(temp, 'e'));
  const [path, handler] = [join(folder, 'socket'), join(folder, 'handler')];
  await writeFile(handler, handlerWithout(relays));
  const start = `(socat UNIX-LISTEN:${path},fork,backlog=512 'EXEC:bash --norc ${handler},nofork' &) </dev/null &>/dev/null`;
  return { folder, path, lines: [start, awaiting(`[ -S ${path} ]`)] };
}

/** The sandbox can write where its entrance lies, so a link there must not lead us to another socket. */
export async function enter(entrance: string, request: string): Promise<Socket> {
  const file = await open(entrance, O_PATH | constants.O_NOFOLLOW);
  try {
    const found = await file.stat();
    if (!found.isSocket() || found.uid !== process.getuid?.()) {
      throw new KumikiError('refused', `${entrance} is not the sandbox’s socket.`);
    }
    const path = `/proc/self/fd/${file.fd}`;
    const socket = await connected(connect({ path, allowHalfOpen: true }));
    socket.on('error', () => undefined).write(`${request}\n`);
    return socket;
  } finally {
    await file.close();
  }
}

/** The ports on which something listens in the sandbox, each with the request that reaches it. */
export async function listeners(entrance: string): Promise<Map<number, string>> {
  const socket = await enter(entrance, 'list');
  const timer = setTimeout(() => socket.destroy(), LIST_TIMEOUT_MS);
  let table = '';
  try {
    for await (const text of socket.setEncoding('latin1')) {
      table += String(text);
      if (table.length > MAX_LIST) break;
    }
  } finally {
    clearTimeout(timer);
  }
  const found = new Map<number, string>();
  for (const [, address = '', hex = ''] of table.matchAll(LISTENER)) {
    const port = parseInt(hex, 16);
    if (found.has(port)) continue;
    found.set(port, address.length > 8 ? `TCP6:[::1]:${port}` : `TCP4:127.0.0.1:${port}`);
  }
  return found;
}
