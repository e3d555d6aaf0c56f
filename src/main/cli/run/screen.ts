import truncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import { printableInColor } from '../text';

const FRAME_MS = 100;
const CTRL_C = '\u0003';

/** Lines that scroll on stderr. At a terminal, a status stays below them. */
export class Screen {
  readonly #update = createLogUpdate(process.stderr);
  readonly #timer: NodeJS.Timeout | undefined;
  #status: () => string[] = () => [];
  /** Lines that wait while the user types. */
  #held: string[] | undefined;

  constructor(private readonly interactive: boolean) {
    // A closed terminal also sends SIGHUP, which stops the run in order.
    if (interactive) process.stdin.on('error', () => undefined);
    this.#takeKeys(true);
    if (interactive && process.env.TERM !== 'dumb') {
      this.#timer = setInterval(() => this.#draw(), FRAME_MS);
    }
  }

  setStatus(status: () => string[]): void {
    this.#status = status;
  }

  say(text: string): void {
    if (this.#held) {
      this.#held.push(text);
      return;
    }
    if (this.#timer) this.#update.clear();
    process.stderr.write(`${printableInColor(text)}\n`);
    this.#draw();
  }

  /** Gives the terminal to a prompt. */
  async lend<Result>(prompt: () => Promise<Result>): Promise<Result> {
    if (this.#timer) {
      this.#update.clear();
      this.#update.done();
    }
    const held: string[] = (this.#held = []);
    this.#takeKeys(false);
    try {
      return await prompt();
    } finally {
      this.#held = undefined;
      this.#takeKeys(true);
      for (const text of held) this.say(text);
    }
  }

  close(): void {
    this.#takeKeys(false);
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#update.clear();
    this.#update.done();
  }

  #draw(): void {
    if (!this.#timer || this.#held) return;
    const { columns, rows } = process.stderr;
    const shown = this.#status().slice(0, Math.max(rows - 2, 3));
    this.#update(shown.map((line) => truncate(line, Math.max(columns - 1, 20))).join('\n'));
  }

  readonly #onKeys = (keys: Buffer): void => {
    if (keys.includes(CTRL_C)) process.kill(process.pid, 'SIGINT');
  };

  /**
   * Between prompts, keys are dropped: typed ahead, they would answer a request unseen. It also
   * keeps Ctrl-C from reaching a git command that is halfway through.
   */
  #takeKeys(take: boolean): void {
    if (!this.interactive) return;
    const { stdin } = process;
    if (take) stdin.on('data', this.#onKeys).resume();
    else stdin.off('data', this.#onKeys).pause();
    stdin.setRawMode(take);
  }
}
