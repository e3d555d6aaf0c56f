import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { FilesystemConfig, SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { KumikiError } from '../../../shared/errors';
import type { Environment } from '../environment/environment';

export interface ThreadData {
  empty: string;
  config: SandboxRuntimeConfig;
}

interface Wrap {
  script: string;
  filesystem: FilesystemConfig;
  /** On macOS: the folders in which Unix sockets work. */
  sockets: string[];
}

type Order = ({ type: 'wrap' } & Wrap) | { type: 'reset' };
export type ToThread = { id: number } & (Order | ({ type: 'answer' } & SandboxVerdict));

interface Reply {
  text?: string;
  error?: string;
}

/** A connection that a command asks the proxy for. */
export interface ProxyRequest {
  host: string;
  port?: number;
  /** The user name that it gave the proxy. SOCKS requests have none. */
  login?: string;
}

export interface SandboxVerdict {
  allowed: boolean;
  /** The socket of another proxy, which takes the connection. */
  relay?: string;
}

export type FromThread = { id: number } & (
  ({ type: 'ask' } & ProxyRequest) | ({ type: 'reply' } & Reply)
);

interface LibraryOptions {
  platform: NodeJS.Platform;
  env: Environment;
  /** For the proxy's socket. */
  folder: string;
  mayReach: (request: ProxyRequest) => Promise<SandboxVerdict>;
}

/** One instance of `@anthropic-ai/sandbox-runtime`, with its network proxy. */
export class SandboxLibrary {
  readonly #replies = new Map<number, (reply: Reply) => void>();
  #lastId = 0;
  #failure?: string;

  private constructor(
    private readonly worker: Worker,
    private readonly mayReach: LibraryOptions['mayReach'],
  ) {
    worker.on('message', (message: FromThread) => void this.#receive(message));
    worker.on('error', (error) => (this.#failure = error.message));
    worker.on('exit', () => {
      this.#failure ??= 'it was closed';
      for (const reply of this.#replies.values()) reply({ error: this.#failure });
    });
  }

  static async start({ platform, env, folder, mayReach }: LibraryOptions): Promise<SandboxLibrary> {
    const empty = join(folder, 'empty');
    await mkdir(empty, { recursive: true });
    const config: SandboxRuntimeConfig = {
      network: {
        allowedDomains: [],
        deniedDomains: [],
        allowLocalBinding: true,
        // On Linux the library blocks all or none, so `Sandbox` keeps the host's out of reach.
        allowAllUnixSockets: platform === 'linux',
      },
      filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
      // This allows only `trustd`, without which Go's programs cannot verify a certificate on macOS.
      enableWeakerNetworkIsolation: true,
    };
    const worker = new Worker(new URL('./library-thread.js', import.meta.url), {
      execArgv: [],
      env: { ...env, TMPDIR: folder },
      workerData: { empty, config } satisfies ThreadData,
    });
    return new SandboxLibrary(worker, mayReach);
  }

  /** The command line that runs a script in a sandbox. */
  async wrap(wrap: Wrap): Promise<string> {
    const { text, error } = await this.#request({ type: 'wrap', ...wrap });
    if (text === undefined) {
      throw new KumikiError('refused', error ?? 'The sandbox gave no command');
    }
    return text;
  }

  async close(): Promise<void> {
    await this.#request({ type: 'reset' });
    await this.worker.terminate();
  }

  #send(message: ToThread): void {
    this.worker.postMessage(message);
  }

  #request(order: Order): Promise<Reply> {
    if (this.#failure !== undefined) return Promise.resolve({ error: this.#failure });
    const id = ++this.#lastId;
    this.#send({ ...order, id });
    return new Promise((resolve) => this.#replies.set(id, resolve));
  }

  async #receive(message: FromThread): Promise<void> {
    if (message.type === 'ask') {
      const verdict = await this.mayReach(message).catch(() => ({ allowed: false }));
      this.#send({ type: 'answer', id: message.id, ...verdict });
      return;
    }
    this.#replies.get(message.id)?.(message);
    this.#replies.delete(message.id);
  }
}
