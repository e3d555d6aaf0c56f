import { stripVTControlCharacters } from 'node:util';
import type { Blocked } from '../../../shared/project/sandbox';
import { TimeLimit } from '../../lib/awake-time';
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

  const limit = new TimeLimit(timeoutMs).start();
  const timeout = limit.signal;
  const stoppers = signal ? [timeout, signal] : [timeout];
  const isStopped = (): boolean => stoppers.some(({ aborted }) => aborted);
  for (const stopper of stoppers) stopper.addEventListener('abort', group.end);
  if (isStopped()) group.end();
  group.stdin.end(stdin);
  const code = await group.ended.finally(() => limit.stop());
  for (const stopper of stoppers) stopper.removeEventListener('abort', group.end);
  for (const stream of ['stdout', 'stderr'] as const) keep(masked[stream].end(), stream);

  return {
    exitCode: isStopped() ? null : code,
    timedOut: timeout.aborted,
    output: stripVTControlCharacters(kept.output),
    stdout: stripVTControlCharacters(kept.stdout),
    stderr: stripVTControlCharacters(kept.stderr),
  };
}
