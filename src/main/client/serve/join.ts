/** Reaching the `kumiki serve` of this machine. */
import { type ChildProcess, spawn } from 'node:child_process';
import { open, readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { KumikiError } from '../../../shared/errors';
import { Link, LinkClosed } from '../../lib/link';
import { Home } from '../../store/home';
import { dial } from '../../store/sockets';
import { readGreeting } from '../greeting';
import { serverPlace } from './place';

const LOOK_MS = 30;
const START_WAIT_MS = 40_000;
/** One that lost the race to a server which then stopped may try once more. */
const MOST_STARTS = 2;

/** `command` runs a server. Of several that start at once one gets the lock, and the rest end. */
async function startDetached(env: NodeJS.ProcessEnv, command: string[]): Promise<ChildProcess> {
  const { root, log } = serverPlace(env);
  const [program = '', ...args] = command;
  await new Home(root).makeRoot();
  const file = await open(log, 'a', 0o600);
  const child = spawn(program, args, {
    env: { ...env, KUMIKI_HOME: root },
    cwd: homedir(),
    detached: true,
    stdio: ['ignore', file.fd, file.fd],
  });
  child.on('error', () => undefined).unref();
  await file.close();
  return child;
}

/** Waits for a server that is starting. If there is none, it starts one with `command`, if given. */
export async function joinServer(
  env: NodeJS.ProcessEnv,
  command?: string[],
): Promise<Socket | undefined> {
  const { socket: path, lock, log } = serverPlace(env);
  const started: ChildProcess[] = [];
  for (let waited = 0; waited < START_WAIT_MS; waited += LOOK_MS) {
    const socket = await dial(path);
    if (socket) return socket;
    const isStarting = started.some((child) => (child.exitCode ?? child.signalCode) === null);
    if (!isStarting && !(await lock.holder())) {
      if (!command) return undefined;
      if (started.length === MOST_STARTS) {
        const last = (await readFile(log, 'utf8')).trimEnd().split('\n').at(-1) ?? '';
        throw new KumikiError('internal', `kumiki serve could not start. ${log} ends: ${last}`);
      }
      started.push(await startDetached(env, command));
    }
    await sleep(LOOK_MS);
  }
  throw new KumikiError('busy', `kumiki serve does not answer on ${path}: see ${log}.`);
}

/** Answers once it has ended. False if none was running. */
export async function stopServer(env: NodeJS.ProcessEnv, resume: boolean): Promise<boolean> {
  const socket = await joinServer(env);
  if (!socket) return false;
  const { lock } = serverPlace(env);
  const server = await lock.holder();
  await readGreeting(socket);
  const link = new Link(socket, socket);
  try {
    await link.request('stop', { resume });
  } catch (error) {
    if (!(error instanceof LinkClosed)) throw error;
  } finally {
    link.close();
  }
  while (server && (await lock.holder())?.pid === server.pid) await sleep(LOOK_MS);
  return true;
}
