import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../../shared/errors';
import type { Group } from '../../../exec/shell/group';
import type { Launcher, ServerCommand } from './launch';

const KEPT_OF_STDERR = 300;

/** The SDK's own transport can neither start a server in the sandbox nor end its children. */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  #stderr = '';
  #group?: Group;
  #ended?: Promise<unknown>;
  #isClosed = false;

  constructor(
    private readonly launch: Launcher['launch'],
    private readonly program: ServerCommand,
  ) {}

  /** The last of what the server wrote to stderr. */
  get lastWords(): string {
    return this.#stderr.replace(/\s+/g, ' ').trim();
  }

  start(): Promise<void> {
    const buffer = new ReadBuffer();
    return new Promise((resolve) => {
      this.#ended = this.launch(this.program, {
        onStart: (group) => {
          this.#group = group;
          if (this.#isClosed) group.end();
          resolve();
        },
        onOutput: (text, stream) =>
          stream === 'stdout' ? this.#take(buffer, text) : this.#note(text),
      })
        .catch((error: unknown) => this.#note(messageOf(error)))
        .finally(() => {
          resolve();
          this.onclose?.();
        });
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.#group?.stdin.write(serializeMessage(message));
    return Promise.resolve();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#group?.stdin.end();
    this.#group?.end();
    await this.#ended;
  }

  #note(text: string): void {
    this.#stderr = (this.#stderr + text).slice(-KEPT_OF_STDERR);
  }

  #take(buffer: ReadBuffer, text: string): void {
    try {
      buffer.append(Buffer.from(text));
    } catch (error) {
      this.#note(messageOf(error));
      this.#group?.end();
    }
    for (;;) {
      let message: JSONRPCMessage | null;
      try {
        message = buffer.readMessage();
      } catch {
        // Servers log to stdout too.
        continue;
      }
      if (message === null) return;
      this.onmessage?.(message);
    }
  }
}
