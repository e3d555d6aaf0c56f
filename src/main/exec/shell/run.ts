import { stripVTControlCharacters } from 'node:util';
import type { Blocked } from '../../../shared/project/sandbox';
import { withTimeLimit } from '../../lib/awake-time';
import { type GroupOptions, startGroup } from './group';
import { Mask } from '../environment/mask';

/** Characters kept of each stream. */
const KEPT = 100_000;

export interface RunOptions {
  stdin?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

export interface CommandResult {
  /** Null if it timed out or was stopped. */
  exitCode: number | null;
  timedOut: boolean;
  /** The end of both streams, as they came. */
  output: string;
  stdout: string;
  stderr: string;
  /** Set if the sandbox is why it failed. `output` then ends by saying so. */
  blocked?: Blocked;
}

/** Waits for `ended`, and calls `stop` at the time limit or on an abort. */
export function endedWithin<T>(
  { timeoutMs, signal }: RunOptions,
  ended: Promise<T>,
  stop: () => void,
): Promise<{ end: T; isLate: boolean }> {
  return withTimeLimit(timeoutMs, async (timeout) => {
    for (const stopper of [timeout, signal]) stopper?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    const end = await ended.finally(() => signal?.removeEventListener('abort', stop));
    return { end, isLate: timeout.aborted };
  });
}

/** Runs one script to its end. An abort ends it too, and is not an error. */
export async function runToEnd(
  { mask = new Mask([]), ...place }: Omit<GroupOptions, 'onOutput'> & { mask?: Mask },
  { stdin = '', timeoutMs, signal, onOutput }: RunOptions,
): Promise<CommandResult> {
  const kept = { output: '', stdout: '', stderr: '' };
  const masked = { stdout: mask.stream(), stderr: mask.stream() };
  const keep = (text: string, stream: keyof typeof masked): void => {
    for (const name of ['output', stream] as const) kept[name] = (kept[name] + text).slice(-KEPT);
    if (text) onOutput?.(text);
  };
  const group = await startGroup({
    ...place,
    onOutput: (text, stream) => keep(masked[stream].add(stripVTControlCharacters(text)), stream),
  });

  group.stdin.end(stdin);
  const { end: code, isLate } = await endedWithin({ timeoutMs, signal }, group.ended, group.end);
  for (const stream of ['stdout', 'stderr'] as const) keep(masked[stream].end(), stream);

  return {
    exitCode: isLate || signal?.aborted ? null : code,
    timedOut: isLate,
    output: stripVTControlCharacters(kept.output),
    stdout: stripVTControlCharacters(kept.stdout),
    stderr: stripVTControlCharacters(kept.stderr),
  };
}
