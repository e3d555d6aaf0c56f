import { readdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';

export interface HostSocket {
  path: string;
  /** Differs for a socket that is bound anew at the same path. */
  id: string;
  /** A container or another sandbox made it. */
  isForeign: boolean;
}

/** The name ends a line of `/proc/net/unix`. One that starts with @ is no file. */
const BOUND_NAME = /^\w+: (?:\w+ ){5} *\d+ ([^@].*)$/gm;

/** The Unix sockets that have a file now, in every network namespace that can be looked into. */
export async function listHostSockets(): Promise<HostSocket[]> {
  const own = await readlink('/proc/self/ns/net');
  const namespaces = new Map([[own, ['/proc/self']]]);
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  await Promise.all(
    pids.map(async (pid) => {
      const namespace = await readlink(`/proc/${pid}/ns/net`).catch(() => undefined);
      if (!namespace) return;
      namespaces.set(namespace, [...(namespaces.get(namespace) ?? []), `/proc/${pid}`]);
    }),
  );
  const lists = [...namespaces].map(([name, processes]) => socketsOf(processes, name !== own));
  return (await Promise.all(lists)).flat();
}

async function socketsOf(processes: string[], isForeign: boolean): Promise<HostSocket[]> {
  const table = await readFile(`${processes[0] ?? ''}/net/unix`, 'utf8').catch((error: unknown) => {
    // Its process has just ended.
    if (isForeign) return '';
    throw error;
  });
  const names = new Set([...table.matchAll(BOUND_NAME)].map(([, name = '']) => name));
  // The table does not say what a relative name is relative to.
  const paths = [...names].flatMap((name) =>
    isAbsolute(name) ? [name] : processes.map((folder) => `${join(folder, 'cwd')}/${name}`),
  );
  const found = await Promise.all(paths.map((path) => socketAt(path, isForeign).catch(() => [])));
  return found.flat();
}

async function socketAt(name: string, isForeign: boolean): Promise<HostSocket[]> {
  const path = await realpath(name);
  const file = await stat(path);
  return file.isSocket()
    ? [{ path, id: `${file.ino} ${file.birthtimeMs} ${path}`, isForeign }]
    : [];
}
