import { setMaxListeners } from 'node:events';
import { messageOf } from '../../shared/errors';
import type { Changes } from './changes';

export interface Halt {
  status: 'failed' | 'stopped';
  reason: string;
  error?: unknown;
  /** No outcome is stored, so the team reads as interrupted and the next window resumes it. */
  resumes?: boolean;
}

/** A run's work that nobody awaits, and the means to end the run. */
export class Background {
  /** Set when the run must end before its work does. */
  halted: Halt | undefined;

  readonly #closing = new AbortController();
  readonly #work = new Set<Promise<unknown>>();

  constructor(private readonly changes: Changes) {
    setMaxListeners(0, this.signal);
  }

  /** Aborted when the run closes. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** Work is under way that belongs to no member's turn. */
  get busy(): boolean {
    return this.#work.size > 0;
  }

  /** Keeps the run open until `work` ends, and ends the run if it fails, as on a full disk. */
  track(work: Promise<unknown>): void {
    const tracked = work
      .catch((error: unknown) => {
        if (!this.signal.aborted) this.halt({ status: 'failed', reason: messageOf(error), error });
      })
      .finally(() => {
        this.#work.delete(tracked);
        this.changes.changed();
      });
    this.#work.add(tracked);
  }

  halt(halt: Halt): void {
    this.halted ??= halt;
    this.changes.changed();
  }

  abort(reason: unknown): void {
    this.#closing.abort(reason);
  }

  async drain(): Promise<void> {
    while (this.busy) await Promise.all(this.#work);
  }
}
