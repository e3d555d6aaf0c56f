import { EventEmitter, once } from 'node:events';

const WAIT_MS = 3000;

/**
 * A call comes over MCP, and may overtake the words before it, which come over ACP. The program
 * announces the call there too, after those words, so the log waits for that.
 */
export class CallOrder {
  readonly #events = new EventEmitter().setMaxListeners(Infinity);
  #announced = 0;
  #received = 0;

  announce(): void {
    this.#announced++;
    this.#events.emit('announced');
  }

  async receive(): Promise<void> {
    const place = ++this.#received;
    const signal = AbortSignal.timeout(WAIT_MS);
    try {
      while (this.#announced < place) await once(this.#events, 'announced', { signal });
    } catch {
      // This program announces none.
      this.#announced = Infinity;
    }
  }
}
