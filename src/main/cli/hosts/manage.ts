/** What `kumiki host` does. */
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { desktopCommands } from '../../../shared/contract/desktop';
import { parseInput } from '../../../shared/contract/input';
import { failedWith, messageOf } from '../../../shared/errors';
import type { Host, HostState } from '../../../shared/hosts/hosts';
import { connectToHost } from '../../client/hosts/connection';
import { stopHost } from '../../client/hosts/install';
import { HostList } from '../../client/hosts/list';
import type { Cli } from '../cli';
import { readSecret } from '../prompt';
import { hostCommandLine, table } from '../text';
import { install, reach, untilState } from './connect';

/** One host that does not answer should not hold up the list for long. */
const LIST_WAIT_MS = 10_000;

const hosts = (): HostList => new HostList(process.env);

/** What a user needs to know next of a host that has just been reached. */
async function greet(cli: Cli, host: Host): Promise<void> {
  const connection = await reach(cli, host);
  const { key } = await connection.call('app.info', {}).finally(connection.close);
  if (key === 'none') {
    cli.warn(`${host.name} has no API key. To enter one: ${hostCommandLine('key', host.name)}`);
  }
}

/** A host that cannot be reached yet is added all the same. */
export async function add(
  cli: Cli,
  given: Host,
  { installs }: { installs?: boolean },
): Promise<void> {
  const host = await hosts().add(given);
  let online = true;
  try {
    await greet(cli, installs ? await install(cli, host) : host);
  } catch (error) {
    if (installs || !failedWith(error, 'offline')) throw error;
    cli.warn(messageOf(error));
    online = false;
  }
  cli.print({ ...(await hosts().get(host.name)), online }, ({ name }) =>
    online ? `Added ${name}. Give any command --host ${name}.` : `Added ${name}, which is offline.`,
  );
}

/** Starts no server, as that would resume teams. */
async function lookAt(host: Host): Promise<Host & { state: HostState; running: string[] }> {
  const connection = connectToHost(host, process.env, { start: false });
  await Promise.race([untilState(connection), sleep(LIST_WAIT_MS)]);
  const { state } = connection;
  const running =
    state.status === 'online' ? await connection.call('runtime.running', {}).catch(() => []) : [];
  await connection.close();
  return { ...host, state, running };
}

function showState({ state, running }: Awaited<ReturnType<typeof lookAt>>): string[] {
  if (state.status === 'connecting') return ['offline', 'It has not answered.'];
  if (state.status === 'online') return ['online', `Runs ${running.join(', ') || 'no team'}.`];
  return state.cause === 'stopped' ? ['stopped', ''] : ['offline', state.message];
}

export async function list(cli: Cli): Promise<void> {
  cli.print(await Promise.all((await hosts().read()).map(lookAt)), (shown) => {
    if (shown.length === 0) return `No hosts yet. Try: ${hostCommandLine('add', 'NAME')}`;
    const rows = shown.map((one) => [one.name, one.via ?? `ssh ${one.name}`, ...showState(one)]);
    return table(rows, ['HOST', 'VIA', 'STATE', 'DETAIL']);
  });
}

export async function installThisVersion(cli: Cli, name: string): Promise<void> {
  const host = await install(cli, await hosts().get(name));
  await greet(cli, host);
  cli.print(host, () => `Installed Kumiki on ${host.name}.`);
}

export async function setKey(
  cli: Cli,
  name: string,
  { token, forget }: { token?: boolean; forget?: boolean },
): Promise<void> {
  const host = await hosts().get(name);
  const kind = token ? 'authToken' : 'apiKey';
  const read = async (): Promise<string> => {
    const secret = await (cli.interactive
      ? readSecret(`Key for ${name}:`)
      : readAll(process.stdin));
    return parseInput(desktopCommands['desktop.saveKey'].input.shape.secret, secret);
  };
  const key = forget ? undefined : { source: 'memory' as const, [kind]: await read() };
  const connection = await reach(cli, host);
  await connection.call('runtime.setKey', { key }).finally(connection.close);
  cli.print({ host: host.name, key: key?.source ?? 'none' }, () =>
    key ? `${name} has the key until Kumiki there stops.` : `${name} has forgotten the key.`,
  );
}

export async function stop(cli: Cli, name: string): Promise<void> {
  const host = await hosts().get(name);
  await stopHost(host, process.env);
  cli.print(host, () => `Stopped Kumiki on ${host.name}, and its teams. They can be resumed.`);
}

export async function remove(cli: Cli, name: string): Promise<void> {
  const host = await hosts().get(name);
  await hosts().remove(name);
  cli.print(host, () => `Removed ${host.name}. Nothing there was stopped or deleted.`);
}
