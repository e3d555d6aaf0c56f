import type { ToolCall } from '../../../shared/agent/tool-call';
import { sha256 } from '../../lib/digest';
import type { ToolContent } from './tool';

const FAILURES = { warnAt: 3, stopAt: 6 };
const REPEATS = { warnAt: 5, stopAt: 12 };
/** How many different outcomes are remembered, and so the longest cycle that is noticed. */
const REMEMBERED = 32;
/** With this much time in tools since it last came, a repeat is a wait, as for a silent build. */
const WAIT = { ms: 10_000, weight: 1 / 4 };
/** A test that ends in the same way still reports another time. */
const DURATION = /\b\d{1,9}(\.\d{1,9})? ?m?s\b|duration_ms:? [\d.]+/g;

interface Outcome {
  call: Pick<ToolCall, 'name' | 'input'>;
  content: ToolContent;
  isError: boolean;
  readOnly: boolean;
  ms: number;
}

/**
 * Notices an agent that gets nowhere: one call fails alike with no change in between, or its calls
 * bring only results that it has had already. Any new result is progress.
 */
export class Repeats {
  /** By outcome, since the last change. */
  readonly #failures = new Map<string, number>();
  /** By outcome, oldest first: how often it has come since the last new one. */
  readonly #recent = new Map<string, { times: number; weight: number; toolMs: number }>();
  readonly #inThisReply = new Set<string>();
  #toolMs = 0;
  /** Set once the turn should end. */
  verdict: string | undefined;

  /** Twins in one reply count once, so that the model always sees a warning before it is stopped. */
  nextReply(): void {
    this.#inThisReply.clear();
  }

  /** Returns a warning for the model, when one is due. */
  add(outcome: Outcome): string | undefined {
    const key = keyOf(outcome);
    this.#toolMs += outcome.ms;
    if (!outcome.isError && !outcome.readOnly) this.#failures.clear();
    if (this.#inThisReply.has(key)) return undefined;
    this.#inThisReply.add(key);
    const repeated = this.#countRepeat(key, outcome);
    return (outcome.isError ? this.#countFailure(key, outcome) : undefined) ?? repeated;
  }

  #countFailure(key: string, { call }: Outcome): string | undefined {
    const times = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, times);
    if (times >= FAILURES.stopAt) {
      this.#stop(`The same ${call.name} call failed ${times} times with no change in between`);
    }
    return times >= FAILURES.warnAt
      ? `[Kumiki: this same call has now failed ${times} times. Try something else, or say what blocks you.]`
      : undefined;
  }

  #countRepeat(key: string, { call }: Outcome): string | undefined {
    const recent = this.#recent;
    const toolMs = this.#toolMs;
    const before = recent.get(key);
    if (!before) for (const old of recent.values()) Object.assign(old, { times: 0, weight: 0 });
    const isWait = before !== undefined && toolMs - before.toolMs >= WAIT.ms;
    const times = (before?.times ?? 0) + 1;
    const weight = (before?.weight ?? 0) + (isWait ? WAIT.weight : 1);
    recent.delete(key);
    recent.set(key, { times, weight, toolMs });
    const [oldest = key] = recent.keys();
    if (recent.size > REMEMBERED) recent.delete(oldest);

    if (weight >= REPEATS.stopAt) {
      this.#stop(
        `The same ${call.name} call gave the same result ${times} times with nothing new in between`,
      );
    }
    return weight >= REPEATS.warnAt
      ? `[Kumiki: this same call has now given the same result ${times} times, and you will be stopped if that goes on. Do something else, or say what blocks you. To wait for a job, run one command that ends when it does. To wait for a person or a teammate, end your turn.]`
      : undefined;
  }

  #stop(why: string): void {
    this.verdict ??= `${why}: read the log, then send a message that says what to do instead.`;
  }
}

function keyOf({ call, content }: Outcome): string {
  const compared = [call.name, call.input, JSON.stringify(content).replace(DURATION, '')];
  return sha256(JSON.stringify(compared));
}
