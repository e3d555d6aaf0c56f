import { messageOf } from '../../../shared/errors';
import { USER } from '../../../shared/names';
import { type Request, requestTitle } from '../../../shared/request';
import type { Cli } from '../cli';
import { howToAnswer, showRequest, standingOf } from '../show/requests';
import { color, oneLine, printable } from '../text';
import { askForAnswer } from './answer';
import type { Screen } from './screen';

/** Brings the user's requests up one at a time, or says how to answer them from elsewhere. */
export class RequestPrompts {
  /** Those that were brought up, or wait their turn. Aborted once they need no answer. */
  readonly #open = new Map<string, AbortController>();
  #asking = Promise.resolve();
  #closed = false;

  constructor(
    private readonly cli: Cli,
    private readonly team: string,
    private readonly screen: Screen,
  ) {}

  update(requests: Request[]): void {
    if (this.#closed) return;
    for (const request of requests) {
      const open = this.#open.get(request.id);
      if (request.status === 'pending') {
        if (!open && request.target === USER) this.#bringUp(request);
      } else if (open && !open.signal.aborted) {
        open.abort();
        this.screen.say(color.dim(`${oneLine(requestTitle(request))}: ${standingOf(request)}.`));
      }
    }
  }

  /** Withdraws the prompt, and resolves once the terminal is free. The requests stay pending. */
  close(): Promise<void> {
    this.#closed = true;
    for (const open of this.#open.values()) open.abort();
    return this.#asking;
  }

  #bringUp(request: Request): void {
    const open = new AbortController();
    this.#open.set(request.id, open);
    if (this.cli.interactive) {
      this.#asking = this.#asking.then(() => this.#readAnswer(request, open.signal));
    } else this.screen.say(`${showRequest(request)}\n${howToAnswer(this.team, request)}`);
  }

  async #readAnswer(request: Request, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    this.screen.say(`\n${showRequest(request)}`);
    const answer = await this.screen
      .lend(() => askForAnswer(request, signal))
      .catch(() => undefined);
    if (!answer) {
      this.#unanswered(signal);
      return;
    }
    try {
      await this.cli.call('request.answer', { team: this.team, id: request.id, ...answer });
    } catch (error) {
      this.screen.say(color.red(printable(messageOf(error))));
      this.screen.say(howToAnswer(this.team, request));
    }
  }

  /** Either it was withdrawn, or the user pressed Ctrl-C at the prompt. */
  #unanswered(signal: AbortSignal): void {
    if (signal.aborted) return;
    void this.close();
    process.kill(process.pid, 'SIGINT');
  }
}
