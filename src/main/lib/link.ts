import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  createMessageConnection,
  ErrorCodes,
  type MessageConnection,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';
import { z } from 'zod';
import { parseInput } from '../../shared/contract/input';
import { errorCodeSchema, KumikiError, messageOf } from '../../shared/errors';

/** A reader that is this far behind is dropped. It can come back, and catch up from the files. */
const MOST_UNSENT = { eventBytes: 4_000_000, answers: 1000 };
const MOST_MESSAGE_BYTES = 256_000_000;
export const HEARTBEAT_MS = 5000;
const FINISH_WAIT_MS = 200;
/** JSON-RPC's code for a failed command. Kumiki's own code is the error's `data`. */
const FAILED = 1;

/** The link ended before the answer came, so what was asked may or may not have been done. */
export class LinkClosed extends Error {}

/** `garbled`: the other end sent what is no JSON-RPC. `silent`: its heartbeats stopped. */
export type LinkEnd = 'closed' | 'garbled' | 'silent';

/** JSON-RPC over a socket, or over a command's standard output and input. */
export class Link {
  readonly ended: Promise<LinkEnd>;
  readonly #rpc: MessageConnection;
  #end: ((how: LinkEnd) => void) | undefined;
  #batch: unknown[] = [];
  #batchBytes = 0;
  readonly #unsent = { eventBytes: 0, answers: 0 };
  #unparsedBytes = 0;
  #silentBeats = 0;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {
    this.ended = new Promise((resolve) => (this.#end = resolve));
    const reader = new StreamMessageReader(input);
    reader.partialMessageTimeout = 0;
    this.#rpc = createMessageConnection(reader, this.#countingWriter(), undefined, {
      messageStrategy: {
        handleMessage: (message, next) => {
          this.#unparsedBytes = 0;
          return next(message);
        },
      },
    });
    // Before the reader's own listener, so that a broken stream does not count as garbled.
    for (const stream of [input, output]) {
      stream.on('error', () => this.close()).on('close', () => this.close());
    }
    reader.onError(() => this.close('garbled'));
    this.#rpc.listen();
    input.on('data', (chunk: Buffer) => {
      this.#silentBeats = 0;
      this.#unparsedBytes += chunk.length;
      if (this.#unparsedBytes > MOST_MESSAGE_BYTES) this.close('garbled');
    });
    input.resume();
    if (input.destroyed) this.close();
  }

  /** A failure at the other end is thrown as a `KumikiError`. */
  async request(method: string, params: object): Promise<unknown> {
    try {
      return await this.#rpc.sendRequest(method, params);
    } catch (error) {
      const isAnswer =
        error instanceof ResponseError && error.code !== ErrorCodes.MessageWriteError.valueOf();
      if (!isAnswer) this.close();
      if (!isAnswer || !this.#end) throw new LinkClosed();
      throw new KumikiError(errorCodeSchema.catch('internal').parse(error.data), error.message);
    }
  }

  /** The events that a request caused go out before its answer. */
  answer<Params>(
    method: string,
    schema: z.ZodType<Params>,
    handler: (params: Params) => unknown,
  ): void {
    if (!this.#end) return;
    this.#rpc.onRequest(method, async (params: unknown) => {
      try {
        return await handler(parseInput(schema, params));
      } catch (error) {
        const code = error instanceof KumikiError ? error.code : 'internal';
        return new ResponseError(FAILED, messageOf(error), code);
      } finally {
        this.#flush();
      }
    });
  }

  /** Never waits. What comes during a write goes out as one message after it. */
  emit(event: unknown): void {
    if (this.#unsent.eventBytes + this.#batchBytes > MOST_UNSENT.eventBytes) this.close();
    if (!this.#end) return;
    this.#batch.push(event);
    this.#batchBytes += JSON.stringify(event).length;
    if (this.#unsent.eventBytes === 0) this.#flush();
  }

  onEvent(listener: (event: unknown) => void): void {
    if (!this.#end) return;
    this.#rpc.onNotification('events', (params: unknown) => {
      const batch = z.object({ events: z.array(z.unknown()) }).safeParse(params);
      if (!batch.success) this.close('garbled');
      for (const event of batch.data?.events ?? []) listener(event);
    });
  }

  /**
   * Sends heartbeats, and ends after `mostSilent` of them in which no byte came. They are counted and
   * not timed, so a machine that has slept gives the other end as long as ever.
   */
  keepAlive(mostSilent: number): void {
    const timer = setInterval(() => {
      if (++this.#silentBeats > mostSilent) this.close('silent');
      else if (this.output.writableLength === 0) void this.#notify('alive', {});
    }, HEARTBEAT_MS);
    void this.ended.then(() => clearInterval(timer));
  }

  /** Closes once what is on its way has been written, unless the other end has stopped reading. */
  async finish(): Promise<void> {
    this.#flush();
    await Promise.race([this.#notify('alive', {}), sleep(FINISH_WAIT_MS, null, { ref: false })]);
    this.close();
  }

  close(how: LinkEnd = 'closed'): void {
    const end = this.#end;
    if (!end) return;
    this.#end = undefined;
    this.#batch = [];
    this.#rpc.dispose();
    this.input.destroy();
    this.output.destroy();
    end(how);
  }

  #flush(): void {
    const [events, bytes] = [this.#batch, this.#batchBytes];
    if (events.length === 0) return;
    [this.#batch, this.#batchBytes] = [[], 0];
    this.#unsent.eventBytes += bytes;
    void this.#notify('events', { events }).then(() => {
      this.#unsent.eventBytes -= bytes;
      this.#flush();
    });
  }

  async #notify(method: string, params: object): Promise<void> {
    try {
      await this.#rpc.sendNotification(method, params);
    } catch {
      this.close();
    }
  }

  /** Drops a client that goes on asking, and reads no answer. */
  #countingWriter(): StreamMessageWriter {
    const writer = new StreamMessageWriter(this.output);
    const write = writer.write.bind(writer);
    writer.write = async (message) => {
      const count = 'method' in message ? 0 : 1;
      if ((this.#unsent.answers += count) > MOST_UNSENT.answers) this.close();
      await write(message);
      this.#unsent.answers -= count;
    };
    return writer;
  }
}
