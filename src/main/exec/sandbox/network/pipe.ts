import { once } from 'node:events';
import { createServer, type ListenOptions, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';

export interface Pipe {
  /** If it listens on TCP. */
  port?: number;
  /** Also ends its connections. */
  close: () => void;
}

/** Listens at `address`, and joins each connection to one that `dial` makes. */
export async function openPipe(address: ListenOptions, dial: () => Promise<Duplex>): Promise<Pipe> {
  const clients = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    clients.add(client);
    client.on('error', () => undefined).on('close', () => clients.delete(client));
    dial().then(
      (target) => join(client, target),
      () => client.destroy(),
    );
  });
  await once(server.listen(address), 'listening');
  const bound = server.address();
  return {
    port: typeof bound === 'object' ? bound?.port : undefined,
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}

function join(client: Socket, target: Duplex): void {
  target.on('error', () => client.destroy());
  if (client.destroyed) target.destroy();
  // After an orderly end, what the target has not yet taken must still reach it.
  client.on('close', () =>
    client.readableEnded ? target.end(() => target.destroy()) : target.destroy(),
  );
  client.pipe(target).pipe(client);
}

/** Resolves once the socket is connected. */
export async function connected(socket: Socket): Promise<Socket> {
  await once(socket, 'connect');
  return socket;
}
