import { messageOf } from '../../../shared/errors';
import { TimeLimit } from '../../lib/awake-time';
import { quote } from '../../lib/quote';
import type { CommandRunner } from '../command-runner';
import { type Hook, type HookEvent, type Hooks, isToolEvent } from '../../project/hooks';
import { withCheckoutView } from './checkout-view';
import { combined, type HookVerdict, verdictOf } from './verdict';

/**
 * Resolves to the reason if the model blocks. It stops `clock` while a request waits for the API,
 * or a pause would let a task past the hook.
 */
export type AskModel = (
  hook: Exclude<Hook, { type: 'command' }>,
  input: string,
  limits: { signal: AbortSignal; clock: TimeLimit },
) => Promise<string | undefined>;

export interface HookOptions {
  event: HookEvent;
  hooks: Partial<Hooks>;
  /** Claude Code's JSON for the event. */
  input: Record<string, unknown>;
  runner: CommandRunner;
  askModel: AskModel;
  signal: AbortSignal;
}

export interface HookOutcome extends HookVerdict {
  /** Hooks that failed. They block nothing, unless their `onFailure` says so. */
  errors: string[];
}

/** Claude Code's defaults. */
const TIMEOUT_SECONDS = { command: 600, prompt: 30, agent: 60 };
const BLOCKING_EXIT = 2;
const MAX_REASON = 20_000;

/** Runs an event's hooks one after another, as they share a worktree. Throws only on an abort. */
export async function runHooks(options: HookOptions): Promise<HookOutcome> {
  const { event, signal } = options;
  const verdicts: HookVerdict[] = [];
  const errors: string[] = [];
  for (const hook of options.hooks[event] ?? []) {
    if (hook.type === 'command' && hook.async && isToolEvent(event)) {
      // Nothing waits for it, so it decides nothing. It ends with its member.
      runHook(hook, options).catch(() => undefined);
      continue;
    }
    try {
      verdicts.push(await runHook(hook, options));
    } catch (error) {
      const what = hook.type === 'command' ? `\`${hook.command}\`` : `of type ${hook.type}`;
      const problem = `The ${event} hook ${what} failed: ${messageOf(error)}`;
      errors.push(problem);
      if (hook.onFailure === 'block' && isToolEvent(event)) verdicts.push({ blocked: problem });
    }
    signal.throwIfAborted();
  }
  return { ...combined(verdicts), errors };
}

async function runHook(hook: Hook, options: HookOptions): Promise<HookVerdict> {
  const { event, runner, askModel, signal } = options;
  const seconds = hook.timeout ?? TIMEOUT_SECONDS[hook.type];
  const input = { hook_event_name: event, ...options.input };
  const late = new Error(`it timed out after ${seconds} s.`);

  if (hook.type !== 'command') {
    const clock = new TimeLimit(seconds * 1000);
    try {
      const either = AbortSignal.any([signal, clock.signal]);
      return { blocked: await askModel(hook, JSON.stringify(input), { clock, signal: either }) };
    } catch (error) {
      throw clock.signal.aborted ? late : error;
    } finally {
      clock.stop();
    }
  }

  const { command } = hook;
  const runWith = async (json: object): Promise<HookVerdict> => {
    const result = await runner.run({
      kind: 'hook',
      command: scriptOf(hook),
      stdin: `${JSON.stringify(json)}\n`,
      timeoutSeconds: seconds,
      signal,
    });
    const stderr = result.stderr.trim().slice(-MAX_REASON);
    if (result.timedOut) throw late;
    if (result.exitCode === BLOCKING_EXIT) {
      return { blocked: stderr || `The hook \`${command}\` refused, and gave no reason.` };
    }
    if (result.exitCode !== 0) {
      throw new Error(`exit code ${String(result.exitCode)}. ${stderr}`.trim());
    }
    const { tool_name: tool } = options.input;
    return verdictOf(result.stdout.trim(), typeof tool === 'string' ? tool : undefined);
  };
  if (event !== 'PreToolUse') return runWith(input);
  const { roots } = await runner.state();
  return withCheckoutView(hook, input, { ...roots, folder: runner.folder }, runWith);
}

/** It runs in the folder whose settings have it, and that is its project. */
function scriptOf({ command, args, levelsUp = 0 }: Extract<Hook, { type: 'command' }>): string {
  const word = (text: string): string =>
    text.split('${CLAUDE_PROJECT_DIR}').map(quote).join('"$CLAUDE_PROJECT_DIR"');
  const script = args ? `exec -- ${[command, ...args].map(word).join(' ')}` : command;
  if (levelsUp === 0) return script;
  const project = `\${CLAUDE_PROJECT_DIR%${'/*'.repeat(levelsUp)}}`;
  return `cd ${'../'.repeat(levelsUp)}; CLAUDE_PROJECT_DIR=${project}; ${script}`;
}
