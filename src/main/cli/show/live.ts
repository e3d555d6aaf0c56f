import { createLogUpdate } from 'log-update';
import { applyDelta, NOTHING_LIVE, unstored } from '../../../shared/agent/live';
import type { Delta, LogEntry } from '../../../shared/agent/log';
import { color, indent } from '../text';

const MOST_LINES = 12;
const KEPT_ENTRIES = 20;

/** At a terminal, shows below a log the reply that is on its way. */
export class LiveReply {
  readonly #update = createLogUpdate(process.stdout, { showCursor: true });
  #live = NOTHING_LIVE;
  #entries: LogEntry[] = [];

  see(delta: Delta): void {
    this.#live = applyDelta(this.#live, delta);
    this.#draw();
  }

  /** `print` puts the entries above it. */
  below(entries: LogEntry[], print: () => void): void {
    this.#update.clear();
    print();
    const replies = entries.filter(({ kind }) => kind === 'text' || kind === 'thinking');
    this.#entries = [...this.#entries, ...replies].slice(-KEPT_ENTRIES);
    this.#draw();
  }

  #draw(): void {
    const text = unstored(this.#live, 'text', this.#entries);
    const shown = text || unstored(this.#live, 'thinking', this.#entries);
    const tail = indent(shown.split('\n').slice(-MOST_LINES).join('\n'));
    if (shown === '') this.#update.clear();
    else this.#update(text ? tail : color.dim(tail));
  }
}
