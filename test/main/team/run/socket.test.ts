import { once } from 'node:events';
import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { Link } from '../../../../src/main/lib/link';
import { dial, listenAt } from '../../../../src/main/store/sockets';
import { sendOrder } from '../../../../src/main/team/run/socket';
import { serveHome } from '../../../support/host';
import { bash, complete, createTask, hold, on, spawn, story } from '../../../support/model';
import { scratch } from '../../../support/scratch';
import { makeWorld, results, TEAM as team } from '../../../support/team';

async function listening(path, accept) {
  onTestFinished(await listenAt(path, accept));
}

test('a socket is private, however long its path, and replaces a dead one', async () => {
  const path = join(scratch(), 'long'.repeat(40), 'sockets', 'one');
  mkdirSync(dirname(path), { recursive: true, mode: 0o755 });
  writeFileSync(path, '');
  expect(await dial(path)).toBeUndefined();
  const stop = await listenAt(path, (socket) => socket.end('hello'));
  expect([dirname(path), path].map((one) => statSync(one).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(String(await once(await dial(path), 'data'))).toBe('hello');
  await stop();
  expect(readdirSync(dirname(path))).toEqual([]);
});

test('a reader that stops is dropped within megabytes, and another gets everything', async () => {
  const path = join(scratch(), 'socket');
  const links = [];
  await listening(path, (socket) => links.push(new Link(socket, socket)));
  const stalled = await dial(path);
  const socket = await dial(path);
  const reader = new Link(socket, socket);
  onTestFinished(() => (stalled.destroy(), reader.close()));
  await expect.poll(() => links).toHaveLength(2);

  let isDropped = false;
  void links[0].ended.then(() => (isDropped = true));
  for (let sent = 0; sent < 60; sent++) {
    const got = new Promise((resolve) => reader.onEvent(resolve));
    for (const link of links) link.emit({ sent, text: 'x'.repeat(100_000) });
    expect((await got).sent).toBe(sent);
  }
  expect(isDropped).toBe(true);
});

test('a client that asks and asks, and reads no answer, is dropped', async () => {
  const path = join(scratch(), 'socket');
  let link;
  await listening(path, (socket) => {
    link = new Link(socket, socket);
    link.answer('big', z.unknown(), () => 'x'.repeat(10_000));
  });
  const socket = await dial(path);
  for (let id = 0; id < 1500; id++) {
    const body = JSON.stringify({ jsonrpc: '2.0', id, method: 'big', params: {} });
    socket.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  }
  await expect.poll(() => link).toBeDefined();
  expect(await link.ended).toBe('closed');
  socket.destroy();
});

test('a run streams to another process that watches, obeys it, and no sandbox reaches it', async () => {
  const held = hold();
  const probe = (paths) =>
    bash(`node -e '
      for (const path of ${JSON.stringify(paths)})
        require("net").connect(path, function () { console.log("reached"); this.destroy(); })
          .on("error", () => console.log("refused"))'`);
  const world = await makeWorld({
    'team-lead': story(on('prompt', [createTask('Cart'), spawn('alice')], 'Started.')),
    alice: story(
      on('task_assignment', () => ['Looking.', probe(sockets)], held.before(complete())),
    ),
  });
  const folder = dirname(world.store.socket);
  symlinkSync(folder, join(world.root, 'link'));
  const sockets = [world.store.socket, join(folder, 'serve'), join(world.root, 'link', 'serve')];
  await serveHome(world.env);

  const [watcher, other] = [world.open(), world.open()];
  const heard = [[], []];
  [watcher, other].forEach((one, at) => one.on((event) => heard[at].push(event)));
  await watcher.call('stream.watch', { team, member: 'alice' });
  await other.call('stream.watch', { team, member: 'bob' });
  await world.start();
  await held.reached;

  expect(results(await world.log('alice'))[0].output).toBe('refused\nrefused\nrefused');
  const said = (events) => events.map(({ delta }) => delta.text ?? delta.live?.text).join('');
  await expect.poll(() => said(heard[0])).toContain('Looking.');
  expect(said(heard[1])).toBe('');

  const ended = watcher.call('team.wait', { team });
  await expect(sendOrder(world.store, { type: 'land', taskId: '9' })).rejects.toMatchObject({
    code: 'not_found',
  });
  await sendOrder(world.store, { type: 'stop-run' });
  expect((await ended).status).toBe('stopped');
  expect(readdirSync(folder)).toEqual(['serve']);
});
