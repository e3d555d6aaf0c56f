import { z } from 'zod';
import { messageOf } from '../../../shared/errors';
import { TimeLimit } from '../../lib/awake-time';
import type { Bench } from '../bench';
import type { Hook, HookEvent, Hooks } from '../project/sources';
import type { Model } from '../types';
import { askModel } from './model';

export interface HookOptions {
  event: HookEvent;
  hooks: Hooks;
  /** Claude Code's JSON for the event. */
  input: object;
  bench: Bench;
  boxed: boolean;
  model: Model;
  modelId: string;
  signal: AbortSignal;
}

export interface HookOutcome {
  /** The teammate must go on, or the task stay open, for this reason. */
  blocked?: string;
  /** The teammate must stop, for this reason. */
  stop?: string;
  /** Hooks that failed. They block nothing. */
  errors: string[];
}

type Verdict = Omit<HookOutcome, 'errors'>;

/** Claude Code's defaults. */
const TIMEOUT_SECONDS = { command: 600, prompt: 30, agent: 60 };
const BLOCKING_EXIT = 2;
const MAX_REASON = 20_000;

const outputSchema = z.object({
  continue: z.boolean().nullish(),
  stopReason: z.string().nullish(),
  decision: z.string().nullish(),
  reason: z.string().nullish(),
});

/** Runs an event's hooks one after another, as they share a worktree. Throws only on an abort. */
export async function runHooks(options: HookOptions): Promise<HookOutcome> {
  const { event, signal } = options;
  const verdicts: Verdict[] = [];
  const errors: string[] = [];
  for (const hook of options.hooks[event]) {
    try {
      verdicts.push(await runHook(hook, options));
    } catch (error) {
      const what = hook.type === 'command' ? `\`${hook.command}\`` : `of type ${hook.type}`;
      errors.push(`The ${event} hook ${what} failed: ${messageOf(error)}`);
    }
    signal.throwIfAborted();
  }
  const joined = (key: keyof Verdict): string | undefined =>
    verdicts.flatMap((verdict) => verdict[key] ?? []).join('\n\n') || undefined;
  return { blocked: joined('blocked'), stop: joined('stop'), errors };
}

async function runHook(hook: Hook, options: HookOptions): Promise<Verdict> {
  const { event, bench, boxed, signal } = options;
  const seconds = hook.timeout ?? TIMEOUT_SECONDS[hook.type];
  const timeoutMs = seconds * 1000;
  const input = JSON.stringify({ hook_event_name: event, ...options.input });
  const late = new Error(`it timed out after ${seconds} s.`);

  if (hook.type !== 'command') {
    const clock = new TimeLimit(timeoutMs);
    try {
      const either = AbortSignal.any([signal, clock.signal]);
      return { blocked: await askModel(hook, input, { ...options, clock, signal: either }) };
    } catch (error) {
      throw clock.signal.aborted ? late : error;
    } finally {
      clock.stop();
    }
  }

  const { command } = hook;
  const result = await bench.run({
    command,
    stdin: `${input}\n`,
    timeoutMs,
    signal,
    boxed,
    purpose: 'hook',
  });
  const stderr = result.stderr.trim().slice(-MAX_REASON);
  if (result.timedOut) throw late;
  if (result.exitCode === BLOCKING_EXIT) {
    return { blocked: stderr || `The hook \`${command}\` refused, and gave no reason.` };
  }
  if (result.exitCode !== 0) {
    throw new Error(`exit code ${String(result.exitCode)}. ${stderr}`.trim());
  }
  return verdictOf(result.stdout.trim());
}

function verdictOf(stdout: string): Verdict {
  let value: unknown;
  try {
    value = JSON.parse(stdout);
  } catch {
    // Plain output is only a log.
    return {};
  }
  const { data } = outputSchema.safeParse(value);
  const said = (reason: string | null | undefined): string =>
    reason?.trim() ? reason : 'A hook asked for it, and gave no reason.';
  if (data?.continue === false) return { stop: said(data.stopReason) };
  return data?.decision === 'block' ? { blocked: said(data.reason) } : {};
}
