/**
 * The thread in which one team's instance of the sandbox's library runs. The library keeps one proxy
 * and one policy in module state. It also blocks on I/O, takes over SIGINT, and puts placeholder
 * files in the current folder, which here is an empty one.
 *
 * Node loads this file as it is, also where the rest runs from source, so its types are in JSDoc.
 *
 * @import { FromThread, ThreadData, ToThread, SandboxVerdict } from './library'
 */
import { AsyncLocalStorage } from 'node:async_hooks';
import childProcess from 'node:child_process';
import http from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';

/** @type {ThreadData} */
const { empty, config } = workerData;
process.cwd = () => empty;

// The library's relay would outlive a kill. So it starts beside a guard, whose input ends with us.
// The relay stays the child: a shell between could be ended before it had passed a signal on.
const GUARD = '{ read -r _; kill -KILL $$; } <&0 & exec socat "$@"';
const { spawn } = childProcess;
Object.assign(childProcess, {
  /** @type {(file: string, args: string[], options: childProcess.SpawnOptions) => unknown} */
  spawn: (file, args, options) =>
    file === 'socat'
      ? spawn('bash', ['--norc', '-c', GUARD, 'bash', ...args], {
          stdio: ['pipe', 'ignore', 'ignore'],
        })
      : spawn(file, args, options),
});
syncBuiltinESMExports();

// The library does not say who wants a domain, so its proxy handles each request with the login at hand.
/** @type {AsyncLocalStorage<{ login?: string, relay?: string }>} */
const requests = new AsyncLocalStorage();
const { emit } = http.Server.prototype;
Object.assign(http.Server.prototype, {
  /** @type {(this: http.Server, event: string, ...args: unknown[]) => boolean} */
  emit(event, ...args) {
    const deliver = () => Reflect.apply(emit, this, [event, ...args]);
    const [request] = args;
    if (!(request instanceof http.IncomingMessage)) return deliver();
    const login = request.headers['proxy-authorization']?.split(' ')[1];
    const name = login && Buffer.from(login, 'base64').toString().split(':')[0];
    return requests.run({ login: name }, deliver);
  },
});

/** @param {FromThread} message */
const send = (message) => parentPort?.postMessage(message);

/** @type {Map<number, (verdict: SandboxVerdict) => void>} */
const questions = new Map();
let lastId = 0;

const ready = import('@anthropic-ai/sandbox-runtime').then(async ({ SandboxManager }) => {
  await SandboxManager.initialize(
    config,
    ({ host, port }) =>
      new Promise((resolve) => {
        const request = requests.getStore() ?? {};
        questions.set(++lastId, ({ allowed, relay }) => {
          request.relay = relay;
          resolve(allowed);
        });
        send({ type: 'ask', id: lastId, host, port, login: request.login });
      }),
  );
  return SandboxManager;
});

/** @param {Exclude<ToThread, { type: 'answer' }>} request */
async function serve(request) {
  const manager = await ready;
  if (request.type === 'reset') return manager.reset().then(() => undefined);
  const { script, filesystem, sockets } = request;
  // It reads these from its state alone, which is why requests take turns.
  manager.updateConfig({ ...config, network: { ...config.network, allowUnixSockets: sockets } });
  // The library would send all of a host's traffic to a relay. Each request has its own verdict.
  Object.defineProperty(manager.getConfig()?.network, 'mitmProxy', {
    get() {
      const socketPath = requests.getStore()?.relay;
      return socketPath && { socketPath, domains: ['*'] };
    },
  });
  return manager.wrapWithSandbox(script, 'bash', { filesystem }, undefined, {
    commandId: 'kumiki',
  });
}

/** @type {Promise<unknown>} */
let turn = ready.catch(() => undefined);
parentPort?.on('message', (/** @type {ToThread} */ message) => {
  const { id } = message;
  if (message.type === 'answer') {
    questions.get(id)?.(message);
    questions.delete(id);
    return;
  }
  turn = turn
    .then(() => serve(message))
    .then(
      (text) => send({ type: 'reply', id, text }),
      (/** @type {Error} */ error) => send({ type: 'reply', id, error: error.message }),
    );
});
