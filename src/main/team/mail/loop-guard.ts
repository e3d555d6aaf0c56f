/** More messages than this between two agents, with nothing else done by either, is a loop. */
export const LOOP_LIMIT = 16;

/** Notices two agents that only answer each other. */
export class LoopGuard {
  readonly #exchanges = new Map<string, { members: string[]; count: number }>();

  /** Counts a message. False if it is one too many. */
  admit(from: string, to: string): boolean {
    const members = [from, to].sort();
    const key = JSON.stringify(members);
    const exchange = this.#exchanges.get(key) ?? { members, count: 0 };
    this.#exchanges.set(key, exchange);
    return ++exchange.count <= LOOP_LIMIT;
  }

  /** The member has done some work, or heard from the user. */
  reset(name: string): void {
    for (const [key, { members }] of this.#exchanges) {
      if (members.includes(name)) this.#exchanges.delete(key);
    }
  }
}
