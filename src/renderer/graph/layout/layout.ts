import { createStore } from 'zustand/vanilla';
import type { Arrangement } from './elk-graph';
import type { Places, Point } from './geometry';
import { alignTo, placeRest, unsettled } from './place';
import { FOLD, sameShape, type Shape } from './shape';

interface LayoutState extends Arrangement {
  shape: Shape;
  /** The places that the user arranged. While there are none, ELK arranges the graph. */
  pinned: Places;
  /** ELK is at work, and the places are a first guess. */
  arranging: boolean;
}

interface LayoutOptions {
  arrange: (shape: Shape) => Promise<Arrangement>;
  /** The card that should stay put when the rest move. */
  anchor: () => string | undefined;
  onError: (error: unknown) => void;
}

/**
 * Decides where cards are. They move only for a reason that the user can see: a new card, an edge
 * that would point up, or Tidy. Once the user has arranged cards by hand, those never move.
 */
export class GraphLayout {
  readonly store = createStore<LayoutState>(() => ({
    shape: new Map(),
    places: new Map(),
    routes: new Map(),
    pinned: new Map(),
    arranging: false,
  }));
  /** The last places of cards that are folded or deleted, for when they come back. */
  #away = new Map<string, Point>();
  /** Counts the reasons to drop an answer of ELK that is still on its way. */
  #generation = 0;
  #isElkBusy = false;

  constructor(private readonly options: LayoutOptions) {}

  setShape(shape: Shape): void {
    const { shape: before, places, pinned, arranging } = this.store.getState();
    if (sameShape(shape, before)) return;
    const known = new Map([...this.#away, ...places, ...pinned]);
    this.#away = new Map([...known].filter(([id]) => id !== FOLD && !shape.has(id)));
    if (shape.has(FOLD) && !known.has(FOLD)) {
      const [highest] = [...this.#away.values()].sort((a, b) => a.y - b.y);
      if (highest) known.set(FOLD, highest);
    }

    const loose = unsettled(shape, known);
    if (pinned.size > 0) for (const id of loose) if (!pinned.has(id)) known.delete(id);
    this.store.setState({ shape, places: placeRest(shape, known) });
    if (arranging || loose.size > 0) this.rearrange();
  }

  /** Keeps a place for a card that is about to appear. */
  reserve(id: string, place: Point): void {
    this.#away.set(id, place);
  }

  /** Shows cards at other places, as during a drag, without pinning them. */
  move(moved: Places): void {
    this.#generation++;
    this.store.setState(({ places }) => ({
      places: new Map([...places, ...moved]),
      arranging: false,
    }));
  }

  /** What to pin so that the graph stays as it is seen now. */
  snapshot(): Map<string, Point> {
    const { pinned, places } = this.store.getState();
    return new Map([...pinned, ...places].filter(([id]) => id !== FOLD));
  }

  /** Takes the places set by hand. With none, the graph goes back to ELK. */
  pin(pinned: Places): void {
    const { shape } = this.store.getState();
    this.store.setState({ pinned });
    this.move(new Map([...pinned].filter(([id]) => shape.has(id))));
    this.rearrange();
  }

  /** Has ELK arrange the graph, unless the user has. */
  rearrange(): void {
    const { pinned, shape } = this.store.getState();
    this.#generation++;
    this.store.setState({ arranging: pinned.size === 0 && shape.size > 0 });
    if (!this.#isElkBusy) void this.#runElk();
  }

  /** One layout at a time, so that a burst of changes costs two and not one each. */
  async #runElk(): Promise<void> {
    this.#isElkBusy = true;
    try {
      while (this.store.getState().arranging) {
        const generation = this.#generation;
        const { places, routes } = await this.options.arrange(this.store.getState().shape);
        if (generation !== this.#generation) continue;
        this.#away.clear();
        const aligned = alignTo(this.store.getState().places, places, this.options.anchor());
        this.store.setState({ places: aligned, routes, arranging: false });
      }
    } catch (error) {
      this.store.setState({ arranging: false });
      this.options.onError(error);
    } finally {
      this.#isElkBusy = false;
    }
  }
}
