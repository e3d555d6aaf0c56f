const REMEMBERED = 20;
/** A check starts early only if all those ahead of it pass at least this often. */
const WORTH_STARTING = 0.88;

/** How the latest checks went, and so how many are worth running on top of one another. */
export class CheckOdds {
  #latest: boolean[] = [];

  note(passed: boolean): void {
    this.#latest = [...this.#latest, passed].slice(-REMEMBERED);
  }

  /** Unlimited while none has failed. */
  get depth(): number {
    const passing = this.#latest.filter(Boolean).length;
    if (passing === this.#latest.length) return Infinity;
    return 1 + Math.floor(Math.log(WORTH_STARTING) / Math.log(passing / this.#latest.length));
  }
}
