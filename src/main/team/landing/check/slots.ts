export interface Turn {
  /** From 1: the lowest that is free, so that few worktrees are made and those stay warm. */
  readonly place: number;
  /** Another turn was under way during this one. */
  overlapped: boolean;
}

interface Ticket {
  alone: boolean;
  signal: AbortSignal;
  turn?: Turn;
  start: (turn: Turn) => void;
}

/** Lets checks run in the order that they came: up to `limit` at once, or one alone. */
export class CheckSlots {
  #tickets: Ticket[] = [];

  constructor(private readonly limit: () => number) {}

  async take<Result>(
    { alone, signal }: Pick<Ticket, 'alone' | 'signal'>,
    use: (turn: Turn) => Promise<Result>,
  ): Promise<Result> {
    signal.throwIfAborted();
    const ticket: Ticket = { alone, signal, start: () => undefined };
    let giveUp = (): void => undefined;
    try {
      const turn = await new Promise<Turn | undefined>((resolve) => {
        ticket.start = resolve;
        giveUp = () => resolve(undefined);
        signal.addEventListener('abort', giveUp);
        this.#tickets.push(ticket);
        this.#admit();
      });
      if (!turn) throw signal.reason;
      return await use(turn);
    } finally {
      signal.removeEventListener('abort', giveUp);
      this.#tickets = this.#tickets.filter((other) => other !== ticket);
      this.#admit();
    }
  }

  #admit(): void {
    for (const next of this.#tickets.filter(({ turn }) => !turn)) {
      const running = this.#tickets.filter(({ turn }) => turn);
      // One that was called off is about to free its worktree, which beats making another.
      const mustWait = running.some(({ alone, signal }) => alone || next.alone || signal.aborted);
      if (mustWait || running.length >= this.limit()) return;
      let place = 1;
      while (running.some(({ turn }) => turn?.place === place)) place++;
      for (const { turn } of running) if (turn) turn.overlapped = true;
      next.turn = { place, overlapped: running.length > 0 };
      next.start(next.turn);
    }
  }
}
