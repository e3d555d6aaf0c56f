import { isDeepStrictEqual } from 'node:util';
import type { MemberStatus } from '../../../shared/activity';
import type { Run } from '../run/run';

/** A member's state: its own, unless something that it waits for is shown over that. */
export class Status {
  #own: MemberStatus = { state: 'idle' };
  #shown: MemberStatus[] = [];
  #announced: MemberStatus | undefined;

  constructor(
    private readonly run: Run,
    private readonly member: string,
    private readonly taskId: () => string | undefined,
  ) {}

  get current(): MemberStatus {
    return { ...(this.#shown.at(-1) ?? this.#own), taskId: this.taskId() };
  }

  set(status: MemberStatus): void {
    this.#own = status;
    this.#announce();
  }

  /** The answer takes it away again. */
  show(status: MemberStatus): () => void {
    const layer = { ...status };
    this.#shown.push(layer);
    this.#announce();
    return () => {
      this.#shown = this.#shown.filter((other) => other !== layer);
      this.#announce();
    };
  }

  #announce(): void {
    const { current } = this;
    if (this.run.signal.aborted || isDeepStrictEqual(current, this.#announced)) return;
    this.#announced = current;
    this.run.log({ type: 'state', at: Date.now(), member: this.member, ...current });
  }
}
