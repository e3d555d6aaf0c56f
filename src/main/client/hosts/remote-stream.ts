import { Duplex } from 'node:stream';
import type { Call } from '../../../shared/contract';

/** This end of a stream of the runtime's. */
export function remoteStream(call: Call, stream: string): Duplex {
  const send = (data: string | null, done: (error?: Error) => void): void =>
    void call('stream.write', { stream, data }).then(() => done(), done);
  return new Duplex({
    read() {
      call('stream.read', { stream }).then(
        (data) => this.push(data === null ? null : Buffer.from(data, 'base64')),
        (error: unknown) => this.destroy(error as Error),
      );
    },
    // What was written while the last call was on its way goes in one.
    writev: (chunks, done) =>
      send(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer)).toString('base64'), done),
    final: (done) => send(null, done),
    destroy(error, done) {
      // A host that is away closes it with the connection.
      call('stream.close', { stream }).catch(() => undefined);
      done(error);
    },
  });
}
