import type { Call, InputOf, OutputOf } from '../../../shared/contract';
import { openPipeFor } from '../../exec/sandbox/network/dev-servers';
import { KeyedMutex } from '../../lib/concurrency';
import type { Connection } from '../connection';
import { remoteStream } from './remote-stream';

type Server = InputOf<'server.open'>;

interface Forward {
  url: string;
  ended: Promise<void>;
  close: () => void;
}

async function openForward(call: Call, server: Server, hostsUrl: string): Promise<Forward> {
  const { port, ...owner } = server;
  const pipe = await openPipeFor(port, async () =>
    remoteStream(call, (await call('server.connect', server)).stream),
  );
  let close = (): void => undefined;
  const ended = new Promise<void>((resolve) => (close = resolve)).then(pipe.close);
  // The wait is over at once for a server outside a sandbox, which goes on listening.
  call('server.wait', { url: hostsUrl })
    .then(() => call('server.list', owner))
    .then((ports) => ports.includes(port) || close())
    // The server outlasts a lost link, and the next connection to the port reaches it again.
    .catch(() => undefined);
  return { url: `http://127.0.0.1:${pipe.port ?? port}/`, ended, close };
}

/**
 * Makes a host's dev servers look like this machine's: `server.open` answers with an address on
 * loopback here, whose traffic goes through the connection. The host's own address is never opened.
 */
export function withForwarding(host: Connection): Connection {
  const forwards = new Map<string, Forward>();
  const opening = new KeyedMutex();

  async function open(server: Server): Promise<OutputOf<'server.open'>> {
    const key = JSON.stringify([server.team, server.member, server.port]);
    const { url } = await host.call('server.open', server);
    const forward = forwards.get(key) ?? (await openForward(host.call, server, url));
    forwards.set(key, forward);
    void forward.ended.then(() => forwards.delete(key));
    return { url: forward.url };
  }

  async function wait({ url }: InputOf<'server.wait'>): Promise<void> {
    await [...forwards.values()].find((forward) => forward.url === url)?.ended;
  }

  return {
    call: ((name, input) => {
      if (name === 'server.open') return opening.take(() => open(input as Server));
      if (name === 'server.wait') return wait(input as InputOf<'server.wait'>);
      return host.call(name, input);
    }) as Call,
    on: host.on,
    close() {
      for (const forward of forwards.values()) forward.close();
      return host.close();
    },
  };
}
