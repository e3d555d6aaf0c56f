/** The domains that a team's sandbox has turned away, so that a failure can be put down to one. */
export class Refusals {
  readonly #last = new Map<string, { at: number; byRule: boolean }>();

  add(domain: string, byRule: boolean): void {
    this.#last.set(domain, { at: performance.now(), byRule });
  }

  /** `start` is a time of `performance.now()`. */
  since(start: number): { domain: string; byRule: boolean }[] {
    return [...this.#last].flatMap(([domain, { at, byRule }]) =>
      at >= start ? { domain, byRule } : [],
    );
  }
}
