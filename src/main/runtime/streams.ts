import { randomUUID } from 'node:crypto';
import { PassThrough, pipeline, type Readable, type Writable } from 'node:stream';
import { KumikiError } from '../../shared/errors';

/** Each read costs a round trip, so this much is read ahead, and no more. */
const AHEAD_BYTES = 1 << 20;

interface Stream {
  ahead: PassThrough;
  chunks: AsyncIterator<Buffer, undefined>;
  sink?: Writable;
}

/** One connection's streams. The client asks for each chunk, so one that stops costs no memory. */
export class Streams {
  readonly #open = new Map<string, Stream>();

  add(source: Readable, sink?: Writable): string {
    const id = randomUUID();
    const ahead = new PassThrough({ highWaterMark: AHEAD_BYTES });
    // A failure reaches the reader.
    pipeline(source, ahead, () => undefined);
    const chunks = ahead[Symbol.asyncIterator]() as Stream['chunks'];
    this.#open.set(id, { ahead, chunks, sink });
    return id;
  }

  async read(id: string): Promise<Buffer | undefined> {
    return (await this.#find(id).chunks.next()).value;
  }

  async write(id: string, data: Buffer | undefined): Promise<void> {
    const { sink } = this.#find(id);
    if (!sink) throw new KumikiError('invalid', 'That stream can only be read.');
    if (data) await new Promise((taken) => sink.write(data, taken));
    else sink.end();
  }

  close(id: string): void {
    const stream = this.#open.get(id);
    this.#open.delete(id);
    stream?.ahead.destroy();
    stream?.sink?.destroy();
  }

  closeAll(): void {
    for (const id of this.#open.keys()) this.close(id);
  }

  #find(id: string): Stream {
    const stream = this.#open.get(id);
    if (!stream) throw new KumikiError('not_found', 'The transfer was cut off: try again.');
    return stream;
  }
}
