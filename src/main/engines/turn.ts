/** What every engine does alike in a turn. */
import { messageOf } from '../../shared/errors';
import { QUIT, type Seat, type TurnEnd } from './engine';

interface TurnSteps {
  /** Returns once the last word is in the log, or throws. */
  work: () => Promise<void>;
  /** The lines that close whatever a turn that ends otherwise has left open. */
  abandon: () => { type: string }[];
  redact: (text: string) => string;
}

/** All of `Session.runTurn`. */
export async function takeTurn(
  { log, mail }: Pick<Seat, 'log' | 'mail'>,
  signal: AbortSignal,
  { work, abandon, redact }: TurnSteps,
): Promise<TurnEnd> {
  try {
    await work().finally(() => mail.finish());
    return { kind: 'done', text: log.lastText };
  } catch (error) {
    const isError = !signal.aborted;
    const text = isError ? redact(messageOf(error)) : 'Interrupted.';
    if (signal.reason !== QUIT && log.owesReply) {
      // If the disk is what failed, these are stored with the next line.
      await log.record([...abandon(), { type: 'halt', text, isError }]).catch(() => undefined);
    }
    return isError ? { kind: 'failed', reason: text, error } : { kind: 'interrupted' };
  }
}

/** Tells the team that a request waits for another attempt, until it is cleared. */
export class RetryNotice {
  #shown = new AbortController();

  constructor(private readonly report: Seat['report']) {}

  show(reason: string, at: number): void {
    const last = this.#shown;
    this.#shown = new AbortController();
    this.report({ type: 'retrying', reason, at, over: this.#shown.signal });
    // Only now, or the member would seem to be at work in between.
    last.abort();
  }

  clear(): void {
    this.#shown.abort();
  }
}
