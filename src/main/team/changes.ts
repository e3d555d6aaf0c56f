import { EventEmitter, once } from 'node:events';

/** Says that something in a run has changed, so that whoever waits looks again. */
export class Changes {
  readonly #events = new EventEmitter().setMaxListeners(0);

  changed(): void {
    this.#events.emit('change');
  }

  onChange(listener: () => void): void {
    this.#events.on('change', listener);
  }

  /** A change after which every member should also look for something to do. */
  poke(): void {
    this.#events.emit('poke');
    this.changed();
  }

  onPoke(listener: () => void): void {
    this.#events.on('poke', listener);
  }

  /** Waits, at no cost, for a change that makes `condition` true. */
  async until(condition: () => boolean, signal: AbortSignal): Promise<void> {
    while (!condition()) {
      await once(this.#events, 'change', { signal }).catch(() => signal.throwIfAborted());
    }
  }
}
