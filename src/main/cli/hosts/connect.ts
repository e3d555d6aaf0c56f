/** A command's way to a host. */
import type { Call } from '../../../shared/contract';
import { KumikiError } from '../../../shared/errors';
import { type Host, type HostState, needsInstall } from '../../../shared/hosts/hosts';
import type { Connection, HostConnection } from '../../client/connection';
import { connectToHost } from '../../client/hosts/connection';
import { withForwarding } from '../../client/hosts/forward';
import { HostList } from '../../client/hosts/list';
import { confirm } from '../prompt';
import { color, hostCommandLine, printable } from '../text';

/** How long a command waits for a lost connection, unless it follows a team. */
const OFFLINE_WAIT_MS = 60_000;

interface User {
  interactive: boolean;
  /** The command waits for a lost connection for as long as it takes. */
  follows: boolean;
  say: (text: string) => void;
  warn: (text: string) => void;
}

/** The next state that `isDue`, or the present one. */
export function untilState(
  connection: HostConnection,
  isDue: (state: HostState) => boolean = ({ status }) => status !== 'connecting',
): Promise<HostState> {
  if (isDue(connection.state)) return Promise.resolve(connection.state);
  return new Promise((resolve) => {
    const stop = connection.onState((state) => {
      if (!isDue(state)) return;
      stop();
      resolve(state);
    });
  });
}

export async function install(user: User, host: Host): Promise<Host> {
  const { installOn } = await import('../../client/hosts/install');
  user.say(`Installing Kumiki on ${host.name}…`);
  return installOn(host, process.env, (text) => process.stderr.write(color.dim(printable(text))));
}

/** Connects, or says why it cannot. A user at the terminal is offered what installing would mend. */
export async function reach(
  user: User,
  host: Host,
  { mayAsk = true } = {},
): Promise<HostConnection> {
  const connection = connectToHost(host, process.env);
  const state = await untilState(connection);
  if (state.status === 'online' && state.warning) user.warn(state.warning);
  if (state.status !== 'offline') return connection;

  await connection.close();
  if (!needsInstall(state)) throw new KumikiError('offline', state.message);
  if (mayAsk && user.interactive) {
    user.say(printable(state.message));
    if (await confirm(`Install it in ~/.kumiki/server on ${host.name}?`)) {
      return reach(user, await install(user, host), { mayAsk: false });
    }
  }
  throw new KumikiError(
    'offline',
    `${state.message} Run: ${hostCommandLine('install', host.name)}`,
  );
}

/** A connection whose calls wait while it is lost, and which says so. `gone`: it has given up. */
export async function openHost(
  user: User,
  name: string,
): Promise<Connection & { gone: Promise<never> }> {
  const connection = await reach(user, await new HostList(process.env).get(name));
  let giveUp: (error: KumikiError) => void = () => undefined;
  const gaveUp = new Promise<never>((_resolve, reject) => (giveUp = reject));
  gaveUp.catch(() => undefined);

  let timer: NodeJS.Timeout | undefined;
  connection.onState((state) => {
    if (state.status === 'online' && timer) user.say(color.dim(`Connected to ${name} again.`));
    if (state.status !== 'offline') {
      clearTimeout(timer);
      timer = undefined;
    } else if (!state.retrying || state.cause === 'stopped') {
      giveUp(new KumikiError('offline', state.message));
    } else if (!timer) {
      user.warn(`${state.message} Trying again…`);
      const message = `${name} is still offline. What was asked of it may or may not have been done: look before you repeat it.`;
      timer = setTimeout(
        () => user.follows || giveUp(new KumikiError('offline', message)),
        OFFLINE_WAIT_MS,
      );
    }
  });

  const whenOnline: Call = async (command, input) => {
    await untilState(connection, ({ status }) => status === 'online');
    return connection.call(command, input);
  };
  const patient = withForwarding({
    call: (command, input) => Promise.race([gaveUp, whenOnline(command, input)]),
    on: connection.on,
    async close() {
      await connection.close();
      giveUp(new KumikiError('offline', `The connection to ${name} is closed.`));
    },
  });
  return { ...patient, gone: gaveUp };
}
