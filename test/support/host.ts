import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { connectToHost } from '../../src/main/client/hosts/connection';
import { joinServer } from '../../src/main/client/serve/join';
import { startServer } from '../../src/main/client/serve/server';
import { quote } from '../../src/main/lib/quote';
import { scratch } from './scratch';

const PIPE = `const socket = require('net').connect(process.argv[1]).on('close', process.exit);
process.stdin.pipe(socket).pipe(process.stdout);`;

/** The runtime of `kumiki serve`, in the test's own process, so that it cannot outlive it. */
export async function serveHome(env) {
  const log = [];
  const server = await startServer({ env }, { info: () => {}, error: (text) => log.push(text) });
  let closing;
  const close = () => (closing ??= server.close());
  onTestFinished(close);
  return { close, log };
}

/** A client whose command leads to `accept`. */
export async function clientOf(accept, env = process.env) {
  const path = join(scratch(), 'line');
  const line = createServer((socket) => accept(socket.on('error', () => {})));
  await once(line.listen(path), 'listening');
  onTestFinished(() => void line.close());
  const via = [process.execPath, '-e', PIPE, path].map(quote).join(' ');
  return watched(connectToHost({ name: 'box', via }, env));
}

export function watched(connection) {
  onTestFinished(connection.close);
  const events = [];
  connection.on((event) => events.push(event));
  return {
    connection,
    call: connection.call,
    heard: (type) => events.filter((event) => event.type === type),
    is: (status) =>
      vi.waitUntil(() => connection.state.status === status && connection.state, {
        timeout: 60_000,
        interval: 10,
      }),
  };
}

/** A client of the server of `env`, over a line that the test can break. */
export async function connectOverLine(env) {
  let ends = [];
  let isCut = false;
  let losesWelcome = false;
  const client = await clientOf(async (near) => {
    const far = isCut ? undefined : await joinServer(env);
    if (!far) return void near.destroy();
    ends = [near, far];
    near.on('close', () => far.destroy()).pipe(far);
    far.on('close', () => near.destroy());
    if (!losesWelcome) return void far.pipe(near);
    losesWelcome = false;
    far.on('data', (chunk) => (chunk.includes('"result"') ? near.destroy() : near.write(chunk)));
  });
  await client.is('online');
  return {
    ...client,
    /** The server still gets what is sent, and its answers are lost. */
    loseAnswers: () => ends[1].unpipe().resume(),
    /** The next link breaks once the server has answered its hello. */
    loseWelcome: () => void (losesWelcome = true),
    async cut() {
      isCut = true;
      for (const end of ends) end.destroy();
      await client.is('offline');
    },
    mend() {
      isCut = false;
      client.connection.reconnect();
      return client.is('online');
    },
  };
}
