import { applyDelta, NOTHING_LIVE } from '../../shared/agent/live';
import type { Delta, Live } from '../../shared/agent/log';

/** What a run's members are writing at this moment, for those who watch. */
export class Streams {
  readonly #soFar = new Map<string, Live>();
  readonly #watchers = new Set<{ member: string; listener: (delta: Delta) => void }>();

  readonly publish = (member: string, delta: Delta): void => {
    this.#soFar.set(member, applyDelta(this.#soFar.get(member) ?? NOTHING_LIVE, delta));
    for (const watcher of this.#watchers) if (watcher.member === member) watcher.listener(delta);
  };

  /** The listener first gets what there is so far. */
  watch(member: string, listener: (delta: Delta) => void): () => void {
    const watcher = { member, listener };
    listener({ kind: 'so-far', live: this.#soFar.get(member) ?? NOTHING_LIVE });
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }
}
