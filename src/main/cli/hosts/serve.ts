/** What `kumiki serve` does. */
import { once } from 'node:events';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { NOT_RUNNING_EXIT } from '../../client/protocol';
import { joinServer, stopServer } from '../../client/serve/join';
import { homeRoot } from '../../lib/home-root';
import { adoptShellEnv } from '../../lib/shell-env';
import type { Cli } from '../cli';
import { inhibitSleep } from '../keep-awake';
import { stopSignal } from '../signals';
import { printable } from '../text';

function say(text: string): void {
  process.stderr.write(`${new Date().toISOString()} ${printable(text)}\n`);
}
const log = { info: say, error: say };

/** Runs until a signal or a client stops it. */
export async function serve(cli: Cli, { detached }: { detached?: boolean }): Promise<void> {
  const signalled = once(stopSignal(), 'abort');
  const home = (process.env.KUMIKI_HOME = homeRoot(process.env));
  if (detached) await adoptShellEnv(log);
  // A client's relative path is from here, as it is for scp.
  process.chdir(homedir());
  // One team's fault must not end the others.
  process.on('unhandledRejection', (error) => say(`Unhandled rejection: ${messageOf(error)}`));

  const { startServer } = await import('../../client/serve/server');
  const server = await startServer({ env: process.env, keepAwake: inhibitSleep }, log);
  cli.print({ home, pid: process.pid }, (shown) => `Serving ${shown.home} (process ${shown.pid}).`);
  await Promise.race([signalled, server.asked]);
  await server.close();
  say('Stopped.');
}

/** Passes bytes between standard input and output and the server, until either end goes. */
export async function joinStdio({ start }: { start: boolean }): Promise<void> {
  const self = [process.execPath, ...process.execArgv, resolve(process.argv[1] ?? '')];
  const socket = await joinServer(
    process.env,
    start ? [...self, 'serve', '--detached'] : undefined,
  );
  if (!socket) {
    process.stderr.write('kumiki serve is not running.\n');
    process.exitCode = NOT_RUNNING_EXIT;
    return;
  }
  process.stdout.on('error', () => socket.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
  await new Promise((ended) => socket.on('close', ended));
}

export async function stop(cli: Cli, { resumeLater = false }): Promise<void> {
  const stopped = await stopServer(process.env, resumeLater);
  // The next server would resume these, as after a reboot or once it has a key.
  for (const { id: team, state } of resumeLater ? [] : await cli.call('team.list', {})) {
    if (state === 'interrupted') await cli.call('team.stop', { team });
  }
  cli.print({ stopped }, () => (stopped ? 'Stopped.' : 'kumiki serve is not running.'));
}
