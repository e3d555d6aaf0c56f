import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fetchTeamBranch } from '../../../src/main/client/hosts/fetch-branch';
import { withForwarding } from '../../../src/main/client/hosts/forward';
import { connectToLoopback } from '../../../src/main/exec/sandbox/network/port-relays';
import { Streams } from '../../../src/main/runtime/streams';
import { openConnection } from '../../support/connection';
import { isolatedEnv } from '../../support/env';
import { makeRepo, repoAt } from '../../support/repo';
import { scratch } from '../../support/scratch';

const FETCHED = 'kumiki@box/shop';

function machine(root) {
  const api = openConnection(isolatedEnv(root));
  onTestFinished(() => api.close());
  return api;
}

/** A host with the team `shop`, and a clone on another machine. */
async function twoMachines() {
  const root = scratch();
  const repo = makeRepo(join(root, 'there'));
  repo.git('clone', '-q', '.', join(root, 'here'));
  const clone = repoAt(join(root, 'here'));
  const host = machine(join(root, 'host'));
  await host.call('team.create', { name: 'shop', repo: repo.path });
  const land = (changes) => {
    repo.git('checkout', '-q', 'kumiki/shop/main');
    return repo.commit(changes, JSON.stringify(changes).slice(0, 40));
  };
  const fetch = (call = host.call, into = clone.path) =>
    fetchTeamBranch(call, { host: 'box', team: 'shop', clone: into });
  return { root, repo, clone, host, land, fetch };
}

describe('fetching a team’s branch', () => {
  test('changes one ref, and merges again after a squash', async () => {
    const { root, clone, land, fetch } = await twoMachines();
    clone.commit({ 'mine.txt': 'not on the host' }, 'Mine');
    const before = clone.git('for-each-ref', '--format=%(refname)').split('\n');
    const large = randomBytes(1.2e6).toString('hex');
    const commit = land({ 'cart.js': 'one', large });

    expect(await fetch()).toEqual({ repo: clone.path, branch: FETCHED, commit });
    expect(clone.git('for-each-ref', '--format=%(refname)').split('\n').sort()).toEqual(
      [...before, `refs/remotes/${FETCHED}`].sort(),
    );
    expect(clone.git('status', '--porcelain')).toBe('');
    expect((await fetch()).commit).toBe(commit);

    const local = machine(join(root, 'local'));
    const merge = { repo: clone.path, branch: FETCHED };
    await local.call('merge.apply', { ...merge, squash: true });
    land({ 'cart.js': 'two' });
    await fetch();
    expect((await local.call('merge.apply', merge)).conflicts).toEqual([]);
    expect(clone.show('main', 'cart.js')).toBe('two');
  });

  test('refuses another repository, and a pack that is cut short or writes into .git', async () => {
    const { root, repo, clone, land, fetch } = await twoMachines();
    const other = makeRepo(join(root, 'other'), { other: '' });
    await expect(fetch(undefined, other.path)).rejects.toThrow('shares no commit');

    const git = (input, ...args) => execFileSync('git', args, { cwd: repo.path, input });
    const id = (input, ...args) => String(git(input, ...args)).trim();
    const sending = (tip, pack) => {
      const chunks = [pack.toString('base64')];
      return async (name) =>
        name === 'team.pack' ? { tip, stream: 's' } : (chunks.shift() ?? null);
    };
    const tip = land({ 'cart.js': 'cart' });
    const blob = id('', 'rev-parse', `${tip}:cart.js`);
    const inner = id(`100644 blob ${blob}\tconfig\n`, 'mktree');
    const bad = id('Bad', 'commit-tree', '-p', tip, id(`40000 tree ${inner}\t.git\n`, 'mktree'));
    const packOf = (input, ...more) => git(`${input}\n`, 'pack-objects', '--stdout', '-q', ...more);
    for (const host of [
      sending(tip, packOf(tip)),
      sending(tip, packOf(tip, '--revs').subarray(0, -9)),
      sending(bad, packOf(bad, '--revs')),
      sending(blob, packOf(blob)),
    ]) {
      await expect(fetch(host)).rejects.toThrow("failed git's checks");
    }
    expect(clone.git('for-each-ref', 'refs/remotes/kumiki@box')).toBe('');
  });

  test('runs neither the host’s check nor its change to a git hook', async () => {
    const { root, clone, host, land, fetch } = await twoMachines();
    await host.call('team.configure', { team: 'shop', options: { check: 'false' } });
    clone.git('config', 'core.hooksPath', '.githooks');
    land({ '.githooks/post-merge': 'touch ran', '.kumiki.json': '{"check":"false"}' });
    await fetch();

    const local = machine(join(root, 'local'));
    const merge = { repo: clone.path, branch: FETCHED };
    const preview = await local.call('merge.preview', merge);
    expect(preview.hookChanges).toEqual(['.githooks/post-merge']);
    expect(await local.call('merge.check', merge)).toBeNull();
    await expect(local.call('merge.apply', merge)).rejects.toMatchObject({ code: 'untrusted' });
    expect(existsSync(join(clone.path, '.kumiki.json'))).toBe(false);
  });

  test('lets a hook or a filter of the clone’s see the host’s code only once the user has', async () => {
    const { root, clone, land, fetch } = await twoMachines();
    const hook = '#!/bin/sh\nfor test in *.test; do sh "$test"; done\n';
    const ran = join(root, 'ran');
    land({ 'cart.test': `touch '${ran}'` });
    await fetch();

    const local = machine(join(root, 'local'));
    const merge = { repo: clone.path, branch: FETCHED };
    const unseen = async () => (await local.call('merge.preview', merge)).hookChanges;
    clone.git('config', 'filter.lfs.smudge', 'git-lfs smudge -- %f');
    expect(await unseen()).toEqual([]);
    clone.git('config', 'filter.own.smudge', 'sh cart.test');
    expect(await unseen()).toEqual(['cart.test']);
    clone.git('config', '--remove-section', 'filter.own');

    mkdirSync(join(clone.path, '.git/hooks'), { recursive: true });
    writeFileSync(join(clone.path, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
    const hookChanges = await unseen();
    expect(hookChanges).toEqual(['cart.test']);
    await expect(local.call('merge.apply', merge)).rejects.toMatchObject({ code: 'untrusted' });
    expect(existsSync(ran)).toBe(false);
    await local.call('merge.apply', { ...merge, hookChanges });
    expect(existsSync(ran)).toBe(true);
  });
});

test('a forwarded port carries bytes both ways, on loopback, whatever address the host names', async () => {
  const echo = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket));
  await once(echo.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void echo.close());
  const { port } = echo.address();
  const streams = new Streams();
  const host = {
    'server.open': () => ({ url: 'file:///made-up' }),
    'server.wait': () => undefined,
    'server.list': () => [port],
    'server.connect': () =>
      connectToLoopback(port).then((socket) => ({ stream: streams.add(socket, socket) })),
    'stream.read': async ({ stream }) => (await streams.read(stream))?.toString('base64') ?? null,
    'stream.write': ({ stream, data }) =>
      streams.write(stream, data === null ? undefined : Buffer.from(data, 'base64')),
    'stream.close': ({ stream }) => streams.close(stream),
  };
  const client = withForwarding({ call: async (name, input) => host[name](input), close() {} });

  const { url } = await client.call('server.open', { team: 'shop', port });
  expect(await client.call('server.open', { team: 'shop', port })).toEqual({ url });
  const forwarded = Number(/^http:\/\/127\.0\.0\.1:(\d+)\/$/.exec(url)[1]);
  expect(forwarded).not.toBe(port);
  const sent = randomBytes(5e6);
  const socket = connect({ host: '127.0.0.1', port: forwarded, allowHalfOpen: true }).end(sent);
  expect((await buffer(socket)).equals(sent)).toBe(true);

  await Promise.all([client.call('server.wait', { url }), client.close()]);
  await expect(connectToLoopback(forwarded)).rejects.toThrow();
});

test('a host lists its folders, from the nearest that exists', async () => {
  const root = scratch();
  const code = join(root, 'code');
  makeRepo(join(code, 'shop'));
  for (const name of ['.hidden', '注文']) mkdirSync(join(code, name));
  writeFileSync(join(code, 'file'), '');
  symlinkSync('shop', join(code, 'link'));
  symlinkSync('gone', join(code, 'broken'));

  const listed = await machine(root).call('folder.list', { path: join(code, 'sh/half') });
  expect(listed).toMatchObject({ path: code, parent: root });
  expect(listed.folders.map(({ name, isRepo }) => [name, isRepo])).toEqual([
    ['link', true],
    ['shop', true],
    ['注文', false],
  ]);
});
