import { boundsOf, CARD, meanOf, STEP, type Places, type Point } from './geometry';
import { blockersFirst, FOLD, type Shape } from './shape';

const CLEARANCE = 16;

/** Where a card would like to be. `inOrder` fills a row from there to the right, as text does. */
type Wish = Point & { inOrder?: boolean };

/** Finds free spots among cards, in a time that does not grow with their number. */
class Floor {
  readonly #cells = new Map<string, Point[]>();
  /** How many spots around each wish are known to be taken. */
  readonly #tried = new Map<string, number>();

  constructor(
    corners: Iterable<Point>,
    /** How many spots a row offers before the next row is tried. */
    private readonly rowLength: number,
  ) {
    for (const corner of corners) this.#occupy(corner);
  }

  /** Takes the spot nearest to `wish`: beside it, else in a row below. */
  take({ inOrder, ...wish }: Wish): Point {
    const key = `${wish.x},${wish.y}`;
    for (let index = this.#tried.get(key) ?? 0; ; index++) {
      const inRow = index % this.rowLength;
      const toEitherSide = inRow % 2 === 1 ? (inRow + 1) / 2 : -inRow / 2;
      const column = inOrder ? inRow : toEitherSide;
      const row = Math.floor(index / this.rowLength);
      const spot = { x: wish.x + column * STEP.x, y: wish.y + row * STEP.y };
      if (!this.#isFree(spot)) continue;
      this.#tried.set(key, index + 1);
      this.#occupy(spot);
      return spot;
    }
  }

  /** Files the card under every cell in which another's corner could clash with it. */
  #occupy(corner: Point): void {
    for (const dx of [-STEP.x, 0, STEP.x]) {
      for (const dy of [-STEP.y, 0, STEP.y]) {
        const key = cellOf({ x: corner.x + dx, y: corner.y + dy });
        const cell = this.#cells.get(key);
        if (cell) cell.push(corner);
        else this.#cells.set(key, [corner]);
      }
    }
  }

  #isFree(spot: Point): boolean {
    return (this.#cells.get(cellOf(spot)) ?? []).every(
      ({ x, y }) =>
        Math.abs(x - spot.x) >= CARD.width + CLEARANCE ||
        Math.abs(y - spot.y) >= CARD.height + CLEARANCE,
    );
  }
}

const cellOf = ({ x, y }: Point): string => `${Math.floor(x / STEP.x)},${Math.floor(y / STEP.y)}`;
const rowLengthFor = (cards: number): number => Math.max(5, Math.ceil(Math.sqrt(cards) * 1.5));

/** Where a card after `blockers` would like to be: under the lowest, and between them all. */
export function below(blockers: readonly Point[]): Point {
  const bounds = boundsOf(blockers);
  return { x: meanOf(blockers).x, y: bounds.y + bounds.height - CARD.height + STEP.y };
}

/** Where a card with no blockers would like to be: at the first card of the top row. */
export function topOf(places: Places): Wish {
  const { y } = boundsOf(places.values());
  return { x: 0, y, ...[...places.values()].find((place) => place.y === y), inOrder: true };
}

export function freeSpot(places: Places, wish: Wish): Point {
  return new Floor(places.values(), rowLengthFor(places.size)).take(wish);
}

/**
 * The cards that need a place: new ones, and those that are not below all their blockers. The fold
 * card is left out of this, since it comes and goes with a change of status.
 */
export function unsettled(shape: Shape, places: Places): Set<string> {
  const isSettled = (id: string): boolean => {
    const place = places.get(id);
    const isAbove = (blocker: string): boolean =>
      blocker === FOLD || (places.get(blocker)?.y ?? Infinity) + CARD.height < (place?.y ?? 0);
    return place !== undefined && (shape.get(id) ?? []).every(isAbove);
  };
  return new Set([...shape.keys()].filter((id) => id !== FOLD && !isSettled(id)));
}

/**
 * A place for every card of `shape`. Those in `kept` stay exactly where they are, and the places
 * of kept cards that are out of sight are left free for their return.
 */
export function placeRest(shape: Shape, kept: Places): Map<string, Point> {
  const places = new Map([...kept].filter(([id]) => shape.has(id)));
  if (places.size === shape.size) return places;

  const floor = new Floor(kept.values(), rowLengthFor(shape.size));
  const top = topOf(places);
  const aboveAll = { x: top.x, y: top.y - STEP.y };
  for (const id of blockersFirst(shape)) {
    if (places.has(id)) continue;
    const blockers = (shape.get(id) ?? []).flatMap((blocker) => places.get(blocker) ?? []);
    const start = id === FOLD ? aboveAll : top;
    places.set(id, floor.take(blockers.length > 0 ? below(blockers) : start));
  }
  return places;
}

/** Shifts a new layout as a whole, so that `anchor`, or else the cards on average, stay put. */
export function alignTo(previous: Places, next: Places, anchor?: string): Map<string, Point> {
  const ids = anchor !== undefined && next.has(anchor) ? [anchor] : [...next.keys()];
  const shift = meanOf(
    ids.flatMap((id) => {
      const [from, to] = [next.get(id), previous.get(id)];
      return from && to ? [{ x: to.x - from.x, y: to.y - from.y }] : [];
    }),
  );
  return new Map([...next].map(([id, { x, y }]) => [id, { x: x + shift.x, y: y + shift.y }]));
}
