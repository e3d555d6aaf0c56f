// Imports no test runner, so Playwright and benchmarks use it too.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, dirname, join, resolve } from 'node:path';
import which from 'which';
import { findSshdRoot } from '../../scripts/setup/sshd';
import { isolatedEnv } from './env';

const USER = 'builder';
const CLI = resolve(process.env.KUMIKI_BUILD ?? 'out', 'main/cli.js');
const FROM_ISOLATED = /^(KUMIKI_|CLAUDE_|ANTHROPIC_|GIT_|DBUS_SYSTEM)/;

function makeKey(path) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', path]);
  return readFileSync(`${path}.pub`, 'utf8');
}

function writeScript(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** The network between the two machines. */
async function startLine(to) {
  const sockets = new Set();
  let isCut = false;
  const server = createServer({ noDelay: true }, (near) => {
    if (isCut) return void near.destroy();
    const far = connect({ port: to, host: '127.0.0.1', noDelay: true });
    for (const [from, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => (sockets.delete(from), other.destroy()));
      from.pipe(other);
    }
  });
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return { port: await listen(server), cut, mend: () => void (isCut = false), server };
}

/**
 * A second machine: a real sshd on loopback, with its own user, home, keys and processes, all in
 * `root`. Neither end can read this machine's ~/.ssh or /etc/ssh.
 *
 * With the `PATH` that it gives, `ssh box` logs in, `ssh stranger` meets an unknown host key,
 * `ssh impostor` a changed one, and `ssh locked` is refused. `profile` is run at every login.
 */
export async function startSshd(root, { baseUrl, env = {}, hasKumiki = true, profile = '' } = {}) {
  const system = await findSshdRoot();
  if (!system) throw new Error('There is no sshd: run "npm run setup -- --tests".');
  const at = (name) => join(root, name);
  const write = (name, ...lines) => writeFileSync(at(name), `${lines.join('\n')}\n`);

  const isolated = isolatedEnv(root, baseUrl);
  const home = isolated.HOME;
  const path = [at('bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  const own = Object.entries(isolated).filter(([name]) => FROM_ISOLATED.test(name));
  const hostEnv = { ...Object.fromEntries(own), HOME: home, PATH: path, ...env };
  if (hasKumiki) writeScript(at('bin/kumiki'), `exec '${process.execPath}' '${CLI}' "$@"`);
  writeScript(at('login-shell'), `${profile}\nexec /bin/sh "$@"`);
  write('passwd', `${USER}:x:1000:1000::${home}:${at('login-shell')}`);

  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const hostKey = makeKey(at('host-key'));
  const otherKey = makeKey(at('other-key'));
  write('authorized', makeKey(at('user-key')));
  const variables = Object.entries(hostEnv).filter(([, value]) => value !== undefined);
  // Since OpenSSH 9.8, the server starts these for each login.
  const helpers = ['Session', 'Auth'].flatMap((name) => {
    const helper = join(system, 'usr/lib/openssh', `sshd-${name.toLowerCase()}`);
    return which.sync(helper, { nothrow: true }) ? [`Sshd${name}Path ${helper}`] : [];
  });
  write(
    'sshd_config',
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${at('host-key')}`,
    `AuthorizedKeysFile ${at('authorized')}`,
    'AuthenticationMethods publickey',
    'StrictModes no',
    'PidFile none',
    'DisableForwarding yes',
    `SetEnv ${variables.map(([name, value]) => `"${name}=${value}"`).join(' ')}`,
    ...helpers,
  );

  const box = [
    ...['--dev-bind', '/', '/', '--tmpfs', '/etc/ssh', '--ro-bind', at('passwd'), '/etc/passwd'],
    ...['--unshare-user', '--uid', '1000', '--gid', '1000'],
    // Whatever was started there, detached or not, ends with the server.
    ...['--unshare-pid', '--proc', '/proc', '--die-with-parent'],
  ];
  const sshd = [join(system, 'usr/sbin/sshd'), '-D', '-e', '-f', at('sshd_config')];
  const child = spawn('bwrap', [...box, ...sshd], {
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(child, 'close');
  let log = '';
  await new Promise((ready, fail) => {
    child.stderr.on('data', (text) => (log += text).includes('Server listening') && ready());
    ended.then(() => fail(new Error(`sshd ended: ${log}`)), fail);
  });

  const line = await startLine(port);
  write('known_hosts', `box ${hostKey}`, `locked ${hostKey}`, `impostor ${otherKey}`);
  write(
    'ssh_config',
    ...['box', 'stranger', 'impostor', 'locked'].flatMap((name) => [
      `Host ${name}`,
      `HostKeyAlias ${name}`,
      `IdentityFile ${at(name === 'locked' ? 'other-key' : 'user-key')}`,
    ]),
    'Host *',
    'HostName 127.0.0.1',
    `Port ${line.port}`,
    `User ${USER}`,
    'IdentitiesOnly yes',
    'IdentityAgent none',
    `UserKnownHostsFile ${at('known_hosts')}`,
    'GlobalKnownHostsFile none',
  );
  // ssh finds ~/.ssh by the user's entry and not by HOME, so it has to be told.
  writeScript(at('client/ssh'), `exec '${which.sync('ssh')}' -F '${at('ssh_config')}' "$@"`);

  return {
    /** For the client. */
    PATH: `${at('client')}${delimiter}${process.env.PATH}`,
    /** What a command on the host gets. */
    env: hostEnv,
    home,
    log: () => log,
    /** Drops every connection, and takes none until `mend`. */
    cut: line.cut,
    mend: line.mend,
    async close() {
      line.cut();
      line.server.close();
      child.kill('SIGKILL');
      await ended;
    },
  };
}
