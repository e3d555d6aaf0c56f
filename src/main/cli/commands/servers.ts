import { setTimeout as sleep } from 'node:timers/promises';
import { KumikiError } from '../../../shared/errors';
import type { Cli } from '../cli';
import { stopSignal } from '../signals';

const LOOK_MS = 300;

/** Prints the addresses of a member's servers, and relays them until they end or Ctrl-C. */
export async function openMemberServers(cli: Cli, team: string, member: string): Promise<void> {
  const ports = await cli.call('server.list', { team, member });
  if (ports.length === 0) throw new KumikiError('not_found', `${member} has no server running.`);
  const urls: string[] = [];
  for (const port of ports) urls.push((await cli.call('server.open', { team, member, port })).url);
  stopSignal().addEventListener('abort', () => void cli.close());
  cli.print({ urls }, () => urls.join('\n'));
  await Promise.all(urls.map((url) => cli.call('server.wait', { url })));
}

/** Runs a dev server in Try it, and says where each of its ports can be opened. */
export async function serveTryIt(
  cli: Cli,
  { team, job, given }: { team: string; job: string; given: string | true },
): Promise<void> {
  const command = given === true ? (await cli.call('server.propose', { team })).command : given;
  if (command === undefined) {
    throw new KumikiError('not_found', 'No dev script was found: give --serve a command.');
  }
  stopSignal().addEventListener('abort', () => void cli.call('server.stop', { job }));
  const running = cli.call('server.run', { team, command, job });
  const over = running.catch(() => undefined).then(() => 'over');

  const opened = new Set<number>();
  while ((await Promise.race([over, sleep(LOOK_MS)])) !== 'over') {
    for (const port of await cli.call('server.list', { team })) {
      if (opened.has(port)) continue;
      // It may have stopped listening since.
      const server = await cli.call('server.open', { team, port }).catch(() => undefined);
      if (!server) continue;
      opened.add(port);
      process.stderr.write(`Open ${server.url} in your browser. Ctrl-C stops the server.\n`);
    }
  }
  if ((await running).ending === 'failed') throw new KumikiError('refused', 'The server failed.');
}
