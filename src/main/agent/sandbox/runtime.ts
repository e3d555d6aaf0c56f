import { mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { KumikiError } from '../../../shared/errors';
import type { Environment } from '../shell/environment';
import type { Ledger } from '../shell/ledger';

/**
 * The library gets a thread for each team. It keeps one proxy and one policy in module state, and
 * cannot tell whose command wants a domain. It also blocks on I/O, takes over SIGINT, and puts
 * placeholder files in the current folder, which here is an empty one.
 */
const THREAD = `
const { parentPort, workerData } = require('node:worker_threads');
process.cwd = () => workerData.empty;

// The library's relay would outlive a kill. So it starts beside a guard, whose input ends with us.
// The relay stays the child: a shell between could be ended before it had passed a signal on.
const childProcess = require('node:child_process');
const { spawn } = childProcess;
const GUARD = '{ read -r _; kill -KILL $$; } <&0 & exec socat "$@"';
childProcess.spawn = (file, args, options) =>
  file === 'socat'
    ? spawn('bash', ['--norc', '-c', GUARD, 'bash', ...args], { stdio: ['pipe', 'ignore', 'ignore'] })
    : spawn(file, args, options);
require('node:module').syncBuiltinESMExports();

const questions = new Map();
let lastId = 0;
const ask = ({ host }) =>
  new Promise((resolve) => {
    questions.set(++lastId, resolve);
    parentPort.postMessage({ type: 'ask', id: lastId, host });
  });

const ready = import(workerData.library).then(async ({ SandboxManager }) => {
  await SandboxManager.initialize(workerData.config, ask);
  return SandboxManager;
});
ready.catch(() => {});

parentPort.on('message', async ({ type, id, allowed, script, filesystem }) => {
  if (type === 'answer') {
    questions.get(id)(allowed);
    questions.delete(id);
    return;
  }
  try {
    const manager = await ready;
    const text = await (type === 'wrap'
      ? manager.wrapWithSandbox(script, 'bash', { filesystem })
      : manager.reset());
    parentPort.postMessage({ type: 'reply', id, text });
  } catch (error) {
    parentPort.postMessage({ type: 'reply', id, error: error.message });
  }
});
`;

interface Reply {
  text?: string;
  error?: string;
}

type FromThread =
  { type: 'ask'; id: number; host: string } | ({ type: 'reply'; id: number } & Reply);

export interface RuntimeOptions {
  env: Environment;
  ledger: Ledger;
  mayReach: (host: string) => Promise<boolean>;
}

/** One instance of `@anthropic-ai/sandbox-runtime`, with its network proxy. */
export class Runtime {
  readonly #replies = new Map<number, (reply: Reply) => void>();
  #lastId = 0;
  #failure?: string;

  private constructor(
    private readonly worker: Worker,
    private readonly options: RuntimeOptions,
  ) {
    worker.on('message', (message: FromThread) => void this.#receive(message));
    worker.on('error', (error) => (this.#failure = error.message));
    worker.on('exit', () => {
      this.#failure ??= 'it was closed';
      for (const reply of this.#replies.values()) reply({ error: this.#failure });
    });
  }

  static async start(options: RuntimeOptions): Promise<Runtime> {
    const { temp } = options.ledger;
    const empty = join(temp, 'empty');
    await mkdir(empty, { recursive: true });
    const library = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime');
    const config = {
      network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true },
      filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
    };
    const worker = new Worker(THREAD, {
      eval: true,
      execArgv: [],
      env: { ...options.env, TMPDIR: temp },
      workerData: { library: pathToFileURL(library).href, empty, config },
    });
    return new Runtime(worker, options);
  }

  /** The command line that runs `script` in a box. */
  async wrap(script: string, filesystem: FilesystemConfig): Promise<string> {
    const { text, error } = await this.#request({ type: 'wrap', script, filesystem });
    if (text === undefined) {
      throw new KumikiError('refused', error ?? 'The sandbox gave no command');
    }
    return text;
  }

  async close(): Promise<void> {
    await this.#request({ type: 'reset' });
    await this.worker.terminate();
  }

  #request(message: object): Promise<Reply> {
    if (this.#failure !== undefined) return Promise.resolve({ error: this.#failure });
    const id = ++this.#lastId;
    this.worker.postMessage({ ...message, id });
    return new Promise((resolve) => this.#replies.set(id, resolve));
  }

  async #receive(message: FromThread): Promise<void> {
    if (message.type === 'ask') {
      const allowed = await this.options.mayReach(message.host).catch(() => false);
      this.worker.postMessage({ type: 'answer', id: message.id, allowed });
      return;
    }
    this.#replies.get(message.id)?.(message);
    this.#replies.delete(message.id);
  }
}
