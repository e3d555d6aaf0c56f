import type { MemberState } from '../../../shared/activity';
import { USER } from '../../../shared/names';
import type { Request } from '../../../shared/request';

/** Keeps the machine from sleeping, until its answer is called. */
export type KeepAwake = () => () => void;

/** Members go idle for moments all the time. */
const LINGER_MS = 2000;

interface Activity {
  members: { state: MemberState; interrupted?: boolean }[];
  pending: Pick<Request, 'target'>[];
  paused?: boolean;
}

/** A run with nothing to do ends, so one that does not wait for the user is at work. */
export function isAtWork({ members, pending, paused }: Activity): boolean {
  if (members.some(({ state }) => state === 'working' || state === 'retrying')) return true;
  const waitsForUser =
    pending.some(({ target }) => target === USER) || members.some(({ interrupted }) => interrupted);
  return !paused && !waitsForUser;
}

/** One run's hold on the machine. */
export class WakeLock {
  #release: (() => void) | undefined;
  #linger: NodeJS.Timeout | undefined;

  constructor(private readonly keepAwake: KeepAwake | undefined) {}

  set(isNeeded: boolean): void {
    if (isNeeded) {
      this.#stopLingering();
      this.#release ??= this.keepAwake?.();
    } else if (this.#release) {
      this.#linger ??= setTimeout(() => this.release(), LINGER_MS);
    }
  }

  release(): void {
    this.#stopLingering();
    this.#release?.();
    this.#release = undefined;
  }

  #stopLingering(): void {
    clearTimeout(this.#linger);
    this.#linger = undefined;
  }
}
