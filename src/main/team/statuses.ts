import { isDeepStrictEqual } from 'node:util';
import type { MemberStatus } from '../../shared/activity';
import type { ActivityLog } from './activity-log';

/** A member's state: its own, unless something that it waits for is shown over that. */
export class ShownStatus {
  #own: MemberStatus = { state: 'idle' };
  #shown: MemberStatus[] = [];
  #announced: MemberStatus | undefined;

  constructor(
    private readonly taskId: () => string | undefined,
    private readonly onChange: (status: MemberStatus) => void,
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
    if (isDeepStrictEqual(current, this.#announced)) return;
    this.#announced = current;
    this.onChange(current);
  }
}

/** What each member at work in this process is shown to be doing, and on which task. */
export class Statuses {
  readonly #byMember = new Map<string, ShownStatus>();

  constructor(
    private readonly activity: ActivityLog,
    private readonly closing: AbortSignal,
  ) {}

  add(member: string, taskId: () => string | undefined): ShownStatus {
    const status = new ShownStatus(taskId, (now) => {
      if (this.closing.aborted) return;
      this.activity.log({ type: 'state', at: Date.now(), member, ...now });
    });
    this.#byMember.set(member, status);
    return status;
  }

  remove(member: string): void {
    this.#byMember.delete(member);
  }

  of(member: string): MemberStatus | undefined {
    return this.#byMember.get(member)?.current;
  }

  /** Shows `status` until the answer is called. The user and Kumiki itself have none. */
  show(member: string, status: MemberStatus): () => void {
    return this.#byMember.get(member)?.show(status) ?? (() => undefined);
  }

  async showing<Result>(
    member: string,
    status: MemberStatus,
    wait: () => Promise<Result>,
  ): Promise<Result> {
    const hide = this.show(member, status);
    try {
      return await wait();
    } finally {
      hide();
    }
  }
}
