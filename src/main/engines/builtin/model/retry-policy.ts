import type { PassingFault } from './diagnose';
import { ModelError } from './errors';

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;
/** About two minutes of trying. */
const MAX_FAULTS = 12;
/** A server that says when to come back is healthy, and a large team may be told so many times. */
const MAX_DEFERRALS = 100;
/** A server that has never answered is more likely a wrong address than an outage. */
const STRANGER = { faults: 4, ms: 3000 };
/** Node gives up on connecting sooner. A request that lasted longer got through, and may be billed. */
const LONGEST_CONNECT_MS = 15_000;

/** One that failed. */
interface Attempt {
  ms: number;
  /** The machine slept while it was under way. */
  slept: boolean;
}

interface Server {
  url: string;
  /** If only with an error. */
  hasAnswered: boolean;
  /** A model has replied to this team, in any of its runs, so the address is no mistake. */
  hasReplied: boolean;
  /** A proxy may stand in the way. */
  hasProxy: boolean;
}

/** The fix for a server that cannot be reached. */
export function checkTheRoute(hasProxy: boolean): string {
  const route = hasProxy ? 'the proxy in HTTPS_PROXY or HTTP_PROXY and its login' : 'the network';
  return `check ${route}, and ANTHROPIC_BASE_URL or the base URL in Settings`;
}

/** The network is away, which costs nothing to wait out. */
export const isOutage = (
  { kind }: PassingFault,
  { hasReplied }: Server,
  { ms }: Attempt,
): boolean => kind === 'connection' && hasReplied && ms < LONGEST_CONNECT_MS;

function backOff(failures: number, retryAfterMs: number): number {
  const backoff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** Math.max(0, failures - 1));
  return Math.ceil(Math.max(retryAfterMs, backoff / 2) + (Math.random() * backoff) / 2);
}

/** How long one request goes on trying, and how long it waits in between. */
export class RetryPolicy {
  #faults = 0;
  #deferrals = 0;
  #stalls = 0;
  /** Attempts that met no network, or a sleep. There is no limit to them. */
  #outages = 0;
  #triedMs = 0;

  /** The number of the attempt that is under way or comes next, from 1. */
  get attempt(): number {
    return this.#faults + this.#deferrals + this.#outages + 1;
  }

  /** A slow server is given longer after each stall. */
  get stallFactor(): number {
    return 2 ** this.#stalls;
  }

  /** Milliseconds until the next attempt, or the error with which to give up. */
  after(fault: PassingFault, server: Server, attempt: Attempt): number | ModelError {
    const { retryAfterMs = 0, reason, kind } = fault;
    if (attempt.slept || isOutage(fault, server, attempt)) {
      return backOff(++this.#outages, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
    }
    this.#triedMs += attempt.ms;
    if (kind === 'throttled' && retryAfterMs > 0) this.#deferrals++;
    else this.#faults++;
    if (kind === 'stalled') this.#stalls++;

    const triedEnough = this.#faults >= STRANGER.faults || this.#triedMs > STRANGER.ms;
    if (!server.hasAnswered && !server.hasReplied && triedEnough) {
      return new ModelError('unreachable', {
        problem: `Cannot reach ${server.url} (${reason})`,
        fix: checkTheRoute(server.hasProxy),
      });
    }
    if (retryAfterMs > LONGEST_RETRY_AFTER_MS) {
      const hours = Math.ceil(retryAfterMs / LONGEST_RETRY_AFTER_MS);
      return new ModelError('unavailable', {
        problem: `${server.url} takes no requests for up to ${hours} hours (${reason})`,
        fix: 'try again then',
      });
    }
    if (this.#faults >= MAX_FAULTS || this.#deferrals >= MAX_DEFERRALS) {
      return new ModelError('unavailable', {
        problem: `${server.url} failed ${this.attempt - 1} times in a row (${reason})`,
        fix: 'try again later',
      });
    }
    return backOff(this.#faults, retryAfterMs);
  }
}
