import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { spawn } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  entranceRecord,
  listServers,
  openServer,
  portsNamedIn,
} from '../../../src/main/exec/sandbox/network/dev-servers';
import { DomainAccess } from '../../../src/main/exec/sandbox/network/domains';
import { symptomsOf } from '../../../src/main/exec/sandbox/symptoms';
import { Sandbox } from '../../../src/main/exec/sandbox/sandbox';
import { Ledger } from '../../../src/main/exec/shell/ledger';
import { scratch } from '../../support/scratch';
import { makeProject, makeTools, writeFiles } from '../../support/tools';

/** Prints what each address answers, or `-`. An address is a path, or a host and a port. */
const DIAL = `
const ask = (address) => new Promise((done) => {
  const [, host, port] = /^(.*):(\\d+)$/.exec(address) ?? [];
  let text = '';
  require('net').connect(port ? { host, port } : address)
    .on('data', (data) => (text += data)).on('error', () => {}).on('close', () => done(text || '-'));
});
Promise.all(process.argv.slice(2).map(ask)).then((all) => console.log(all.join(' ')));`;

const SERVE = `
require('net').createServer((peer) => peer.end('own')).listen(process.argv[2]);`;

const PROXIED = `
const proxy = new URL(process.env.HTTP_PROXY);
const login = btoa(decodeURIComponent(proxy.username) + ':' + proxy.password);
const [method, path] = process.argv.slice(2);
const headers = { 'proxy-authorization': 'Basic ' + login };
const show = (response) => (console.log(response.statusCode), process.exit());
require('http').request({ host: '127.0.0.1', port: proxy.port, method, path, headers }, show)
  .on('connect', show).end();`;

const files = { 'dial.cjs': DIAL, 'serve.cjs': SERVE, 'proxied.cjs': PROXIED };
const serving = (path) => `node serve.cjs ${path} & until [ -S ${path} ]; do sleep 0.02; done`;

async function sandboxed(options = {}) {
  const made = await makeTools({
    files,
    settings: { sandbox: true },
    mode: 'acceptEdits',
    ...options,
  });
  expect(made.sandbox.status).toEqual({ available: true });
  const check = async (command) => (await made.run(command)).output.trim();
  return { ...made, check };
}

async function listen(server, ...address) {
  await once(server.listen(...address), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}
const standIn = (...address) =>
  listen(
    createServer((peer) => peer.on('error', () => {}).end('host')),
    ...address,
  );

/** A folder for PATH with these shell scripts. */
function programs(folder, scripts) {
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, name), 0o755);
  }
  return `${folder}:${process.env.PATH}`;
}

describe.each([
  ['as this kernel allows', {}],
  ['without Landlock', { perl: 'exit 1' }],
])('Unix sockets, %s', (_name, scripts) => {
  const open = () => {
    const project = makeProject(files);
    return sandboxed({ project, env: { PATH: programs(join(project.root, 'bin'), scripts) } });
  };

  it('a command’s own work, in its worktree and in $TMPDIR, and git still does', async () => {
    const { bash, check, seat } = await open();
    const both = (name) =>
      `${serving(name)}; ${serving(`$TMPDIR/${name}`)}; node dial.cjs ${name} $TMPDIR/${name}`;
    expect(await bash(both('shell.sock'))).toBe('own own');
    expect(await bash('node dial.cjs shell.sock $TMPDIR/shell.sock')).toBe('own own');
    expect(await check(`${both('check.sock')}; kill $(jobs -p); wait`)).toBe('own own');
    expect(await bash('git commit -q --allow-empty -m Work && git log -1 --format=%s')).toBe(
      'Work',
    );
    expect(await seat({ readOnly: true }).bash('git log -1 --format=%s')).toBe('Work');
    await expect(bash('mkdir /tmp/kumiki-test-never-made')).rejects.toThrow('Read-only');
  });

  it('the proxy, a granted port and what Kumiki puts beside $TMPDIR are within reach', async () => {
    const port = await standIn(0, '127.0.0.1');
    const { bash, grants } = await open();
    grants.ports = [port];
    writeFileSync(join(await bash('echo $TMPDIR'), '../prepared'), 'ready\n');
    const dial = `node dial.cjs localhost:${port}; node proxied.cjs CONNECT 127.0.0.1:${port}`;
    expect(await bash(`cat $TMPDIR/../prepared; ${dial}`)).toBe('ready\nhost\n200');
  });

  it('the host’s are out of reach, wherever and whenever they were made', async () => {
    const { bash, check, root, env, worktree } = await open();
    const [early, late, relative] = ['early', 'late', 'relative'].map((n) => join(env.HOME, n));
    const paths = [early, join(root, 'odd place.sock'), join(worktree.path, 'host.sock')];
    for (const path of paths) await standIn(path);
    await bash('true');

    paths.push(late, join(scratch(), 'agent.sock'));
    for (const path of paths.slice(-2)) await standIn(path);
    const bind = `require('net').createServer((peer) => peer.end('host')).listen('relative', () => console.log())`;
    const other = spawn(process.execPath, ['-e', bind], { cwd: env.HOME });
    onTestFinished(() => void other.kill());
    await once(other.stdout, 'data');
    paths.push(relative);

    const command = `ln -sf '${early}' link; node dial.cjs link '${paths.join("' '")}'`;
    expect((await bash(command)).split('\n')[0]).toBe('- - - - - - -');
    expect(await check(command)).toBe('- - - - - - -');
  });

  it('another member’s are too, and so is one that appears while a command runs', async () => {
    const { bash, seat, repo, home, worktree } = await open();
    const cwd = join(home.worktreesDir('shop'), 'bob');
    repo.git('worktree', 'add', '-q', '--detach', cwd);
    const bob = seat({ name: 'bob', cwd, access: () => ({ mode: 'acceptEdits', allow: [] }) });
    let onOutput;
    const started = new Promise((resolve) => (onOutput = resolve));
    const wait = 'echo waiting; until [ -s go ]; do sleep 0.02; done; node dial.cjs $(cat go)';
    const dialling = bash(wait, { onOutput });
    await started;

    const temp = await bob.bash(`${serving('b.sock')}; ${serving('$TMPDIR/b.sock')}; echo $TMPDIR`);
    const agent = join(scratch(), 'agent.sock');
    await standIn(agent);
    writeFileSync(join(worktree.path, 'go'), `${cwd}/b.sock ${temp}/b.sock ${agent}`);
    expect(await dialling).toBe('waiting\n- - -');
  });
});

it('$TMPDIR leaves room for a socket’s name, however long the user’s is', async () => {
  const long = join(scratch(), 'a'.repeat(90));
  mkdirSync(long);
  const project = makeProject(files);
  vi.stubEnv('TMPDIR', long);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { bash } = await sandboxed({ project });
  const manager = 'import multiprocessing as m; print(m.Manager().list([1, 2]))';
  expect(await bash(`python3 -c '${manager}'`)).toBe('[1, 2]');
  const path = `$TMPDIR/${'s'.repeat(40)}`;
  expect(await bash(`${serving(path)}; node dial.cjs ${path}`)).toBe('own');
});

it('a granted port is reached from the next command on, and no other', async () => {
  const [database, other] = [await standIn(0, '127.0.0.1'), await standIn(0, '127.0.0.1')];
  const { bash, check, grants } = await sandboxed();
  const hosts = ['127.0.0.1', 'localhost'];
  const addresses = Object.values(networkInterfaces()).flat();
  if (addresses.some(({ address }) => address === '::1')) hosts.push('::1');
  const dial = `node dial.cjs 127.0.0.1:${other} ${hosts.map((host) => `${host}:${database}`).join(' ')}`;
  const answers = (word) => ['-', ...hosts.map(() => word)].join(' ');

  expect(await bash(dial)).toBe(answers('-'));
  grants.ports = [database];
  expect((await bash(dial)).split('\n')[0]).toBe(answers('host'));
  expect(await check(dial)).toBe(answers('host'));
  const tunnel = (port) => `node proxied.cjs CONNECT 127.0.0.1:${port}`;
  expect(await bash(`${tunnel(database)}; ${tunnel(other)}`)).toMatch(/^200\n403/);
  grants.ports = [];
  expect(await check(dial)).toBe(answers('-'));
});

it('a large answer comes whole through a relay, also after the request has ended', async () => {
  const echo = createServer({ allowHalfOpen: true }, (peer) => peer.pipe(peer));
  const port = await listen(echo, 0, '127.0.0.1');
  const { bash } = await sandboxed({ settings: { sandbox: { ports: [port] } } });
  const command = `head -c 5000000 /dev/zero | socat -t 60 - TCP:127.0.0.1:${port} | wc -c`;
  expect(await bash(command)).toBe('5000000');
});

it('a question about a domain names the member and the command, also a background job', async () => {
  const asked = [];
  const { bash, check, use } = await sandboxed({
    askDomain: async (domain, { member, command }) => asked.push([domain, member, command]) < 0,
  });
  const job = 'until [ -e go ]; do sleep 0.02; done; node proxied.cjs CONNECT a.invalid:443 > done';
  await use('bash', { command: job, run_in_background: true });
  await bash('touch go; until [ -s done ]; do sleep 0.02; done');
  const setup = 'node proxied.cjs GET http://b.invalid/';
  await check(setup);
  expect(asked).toEqual([
    ['a.invalid', 'alice', job],
    ['b.invalid', 'alice', setup],
  ]);
});

it('npm asks nothing of its own accord', async () => {
  const asked = [];
  const { check } = await sandboxed({
    files: {
      'package.json': { workspaces: ['a'] },
      'a/package.json': { name: 'a', version: '1.0.0' },
    },
    env: { CI: 'false' },
    askDomain: async (domain) => asked.push(domain) < 0,
  });
  expect(await check('npm install >/dev/null && npm config get update-notifier')).toBe('false');
  expect(asked).toEqual([]);
});

it('a registry with several names is one question, less what a rule denies', async () => {
  const asked = [];
  const rules = { allow: [], ask: [], deny: ['WebFetch(domain:sum.golang.org)'] };
  const ask = async (domain, { also }) => asked.push([domain, ...also]) > 0;
  const access = new DomainAccess({ rules, restrictions: {} }, ask, () => ({
    domains: [],
    rules: [],
  }));
  const mayReach = (host) => access.mayReach(host);
  const hosts = ['pypi.org', 'files.pythonhosted.org', 'proxy.golang.org', 'sum.golang.org'];
  expect(await Promise.all(hosts.map((host) => mayReach(host)))).toEqual([true, true, true, false]);
  expect(asked).toEqual([['pypi.org', 'files.pythonhosted.org'], ['proxy.golang.org']]);
});

describe('a dev server in a sandbox', () => {
  const SERVER = `
  require('http').createServer((_, response) => response.end('hello'))
    .on('upgrade', (_, peer) => (peer.write('HTTP/1.1 101 Switching Protocols\\r\\n\\r\\n'), peer.pipe(peer)))
    .listen(+process.argv[2], 'localhost', () => require('fs').writeFileSync('up', ''));`;

  async function started(port, options = {}) {
    const made = await sandboxed({ files: { 'server.cjs': SERVER }, ...options });
    await made.bash(`node server.cjs ${port} & until [ -e up ]; do sleep 0.02; done`);
    const entrance = readFileSync(entranceRecord(made.options.stateDir, 'alice'), 'utf8');
    return { ...made, place: { entrance, likelyPorts: [] } };
  }

  it('is opened beside the user’s own, carries a websocket, and ends with its shell', async () => {
    const mine = createHttpServer((_, response) => response.end('mine'));
    const port = await listen(mine, 0, '127.0.0.1');
    const database = await standIn(0, '127.0.0.1');
    const { place, runner } = await started(port, { settings: { sandbox: { ports: [database] } } });
    expect(await listServers(place)).toEqual([port]);
    await expect(openServer(place, database)).rejects.toThrow('No server is listening');

    const { url, relay } = await openServer(place, port);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    expect(await (await fetch(url)).text()).toBe('hello');
    const socket = connect(Number(new URL(url).port), '127.0.0.1').setEncoding('utf8');
    socket.write(
      'GET / HTTP/1.1\r\nHost: shop\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n',
    );
    expect(await once(socket, 'data')).toEqual([expect.stringContaining('101')]);
    socket.write('ping');
    expect(await once(socket, 'data')).toEqual(['ping']);

    await Promise.all([runner.close(), relay.ended, once(socket, 'close')]);
    await expect(fetch(url)).rejects.toThrow();
    expect(await listServers(place)).toEqual([]);
  });

  it('cannot lead the user to a socket of the host’s', async () => {
    const root = scratch();
    let visits = 0;
    const host = createServer((peer) => (visits++, peer.end()));
    await listen(host, join(root, 'host.sock'));
    const { place, bash } = await started(5173);
    const handler = join(place.entrance, '../handler');
    await bash(`echo 'socat -u /dev/null UNIX:${root}/host.sock' > '${handler}'`);
    expect(await listServers(place)).toEqual([]);
    await bash(`ln -sf '${root}/host.sock' '${place.entrance}'`);
    expect(await listServers(place)).toEqual([]);
    expect(visits).toBe(0);
  });

  it('with no sandbox, is known by the address that it prints', async () => {
    const port = await standIn(0, '127.0.0.1');
    const place = { likelyPorts: portsNamedIn(`  ➜  Local:   http://localhost:${port}/\n`) };
    expect(await listServers(place)).toEqual([port]);
    expect(await openServer(place, port)).toEqual({ url: `http://localhost:${port}/` });
  });
});

describe('on macOS', () => {
  it('the profile allows trustd, mktemp’s files and only the sandbox’s own sockets', async () => {
    const root = scratch();
    const [worktree, temp, granted, userTemp] = ['work', 'temp', 'granted', 'T'].map((name) => {
      mkdirSync(join(root, name));
      return realpathSync(join(root, name));
    });
    writeFiles(root, {
      'mac.cjs': `Object.defineProperty(process, 'platform', { value: 'darwin' });`,
    });
    const ledger = await Ledger.open(root);
    const sandbox = await Sandbox.open('darwin', {
      env: {
        HOME: root,
        PATH: programs(join(root, 'bin'), { getconf: `echo ${userTemp}/` }),
        NODE_OPTIONS: `--require ${root}/mac.cjs`,
      },
      ledger,
      layout: { private: [], needed: [] },
      ports: () => [],
      mayReach: async () => false,
    });
    onTestFinished(() => sandbox.close().then(() => ledger.close()));

    const line = await sandbox.wrap('true', {
      filesystem: { denyRead: [], allowWrite: [worktree, temp, granted], denyWrite: [] },
      own: [worktree, temp],
      env: { TMPDIR: temp, XDG_CACHE_HOME: '/cache' },
    });
    expect(line).toContain('/usr/bin/sandbox-exec');
    expect(line).toContain('(allow mach-lookup (global-name "com.apple.trustd.agent"))');
    expect(line.match(/(?<=network-outbound \(remote unix-socket ).*(?=\)\))/g)).toEqual([
      `(subpath "${worktree}")`,
      `(subpath "${temp}")`,
    ]);
    const patterns = [...line.matchAll(/\(regex ("[^"]*\/T\/[^"]*")\)/g)].map(
      ([, text]) => new RegExp(JSON.parse(text)),
    );
    const names = ['tmp.Ab3dE6gH', 'tmp.Ab3dE6gH/a/b', 'xcrun_db-x1', 'com.apple.mail/draft'];
    const matched = names.map((name) => patterns.some((one) => one.test(join(userTemp, name))));
    expect(matched).toEqual([true, true, true, false]);
    expect(line).toMatch(/npm_config_devdir=\S*\/cache\/node-gyp/);
  });

  it('a tool that starts a sandbox of its own is known by its error', () => {
    const cannotNest = (output) => symptomsOf('swift test', output, 'darwin').nests;
    expect(cannotNest('sandbox-exec: sandbox_apply: Operation not permitted')).toBe(true);
    expect(cannotNest('touch: /etc/hosts: Operation not permitted')).toBe(false);
  });
});
