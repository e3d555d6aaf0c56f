import { appendFile, mkdir, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { inspect } from 'node:util';

const MAX_BYTES = 2_000_000;

/** The window's log file. When it is full it becomes `.old`, so two are kept. */
export class Log {
  readonly #secrets = new Set<string>();
  #writing: Promise<void> = Promise.resolve();

  constructor(readonly path: string) {
    this.conceal(process.env.ANTHROPIC_API_KEY);
    this.conceal(process.env.ANTHROPIC_AUTH_TOKEN);
  }

  /** From now on `secret` is blanked out of every line. */
  conceal(secret: string | undefined): void {
    if (secret) this.#secrets.add(secret);
  }

  info(text: string): void {
    this.#write('info', text);
  }

  error(text: string, cause?: unknown): void {
    const detail = inspect(cause, { maxStringLength: null });
    this.#write('error', cause === undefined ? text : `${text}: ${detail}`);
  }

  flush(): Promise<void> {
    return this.#writing;
  }

  #write(level: string, text: string): void {
    let line = `${new Date().toISOString()} ${level} ${text}\n`;
    for (const secret of this.#secrets) line = line.replaceAll(secret, '[hidden]');
    // A log that cannot be written, as on a full disk, must not stop the work that it records.
    this.#writing = this.#writing.then(() => this.#append(line)).catch(() => console.error(line));
  }

  async #append(line: string): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true });
    const file = await stat(this.path).catch(() => undefined);
    if (file && file.size > MAX_BYTES) await rename(this.path, `${this.path}.old`);
    await appendFile(this.path, line, { mode: 0o600 });
  }
}
