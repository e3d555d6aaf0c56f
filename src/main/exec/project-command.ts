import { LIMITS } from '../../shared/limits';
import type { Blocked } from '../../shared/project/sandbox';
import { withTimeLimit } from '../lib/awake-time';
import { commandIn } from '../project/folder';
import type { Access, CommandContext } from './context';
import type { Environment } from './environment/environment';
import { type ScriptStep, stepsOf } from './script/outside';
import { type CommandResult, type RunOptions, runToEnd } from './shell/run';

/** A command that no agent chose. `other` is one of Kumiki's own. */
export type ProjectCommand = Omit<RunOptions, 'timeoutMs'> & { command: string } & (
    | { kind: 'setup' | 'teardown' }
    | { kind: 'check' | 'hook' | 'other'; timeoutSeconds: number }
    /** One of the user's git hooks. As under their own git, it has no sandbox and no time limit. */
    | { kind: 'git hook' }
    /** A dev server has no time limit, and hears of the socket through which it is reached. */
    | { kind: 'server'; onEntrance: (path: string) => void }
  );

export function secondsFor(job: ProjectCommand): number {
  switch (job.kind) {
    case 'server':
    case 'git hook':
      return Infinity;
    case 'setup':
    case 'teardown':
      return LIMITS.setupSeconds;
    default:
      return job.timeoutSeconds;
  }
}

/** Runs it in the team's `folder` of the worktree. */
export function runProjectCommand(
  job: ProjectCommand,
  context: CommandContext,
  { folder, access, stopped }: { folder: string; access: () => Access; stopped: AbortSignal },
): Promise<CommandResult> {
  const { roots, ledger, mask, sandbox, unsandboxed, environment } = context;
  const timeoutMs = secondsFor(job) * 1000;
  const hook = job.kind === 'hook' ? { hook: job.command } : undefined;
  const inside = environment(hook);
  const outside = environment(job.kind === 'setup' ? 'unsandboxed setup' : hook);
  const inFolder = (command: string): string => commandIn(folder, command);
  const start = (script: string, env: Environment, signal: AbortSignal): Promise<CommandResult> =>
    runToEnd({ cwd: roots.worktree, ledger, mask, env, script }, { ...job, timeoutMs, signal });
  const startOutside = async (script: string, signal: AbortSignal): Promise<CommandResult> =>
    start(await unsandboxed(script), outside.env, signal);
  if (!sandbox || job.kind === 'git hook') {
    return startOutside(outside.toWorktree + inFolder(job.command), stopped);
  }

  const steps = stepsOf(job.command, context.outsideRules());
  const onEntrance = job.kind === 'server' ? job.onEntrance : undefined;
  const alone = job.kind === 'check';
  // The limit is for all of the steps together.
  return withTimeLimit(timeoutMs, async (limit) => {
    const signal = AbortSignal.any([stopped, limit]);
    const remarkOn = ({ why }: Blocked): string => {
      const remark = `\n[${why}]\n`;
      job.onOutput?.(remark);
      return remark;
    };
    const all = await runSteps(steps, async (command, step) => {
      if (step.outside) return startOutside(inFolder(command), signal);
      const since = performance.now();
      const one = await sandbox.run(
        inside.toWorktree + inFolder(command),
        (script) => start(script, inside.env, signal),
        { branch: access().branch, shown: step.command, alone, onEntrance },
      );
      const { output, exitCode } = one;
      const blocked = await sandbox.explain({ command: step.command, output, exitCode, since });
      if (exitCode !== 0 || !blocked) return { ...one, blocked };
      // It counts as passed, so there is nothing to grant for.
      return { ...one, output: output + remarkOn(blocked) };
    });
    const remark = all.blocked ? remarkOn(all.blocked) : '';
    const timedOut = all.timedOut || (all.exitCode === null && limit.aborted);
    return { ...all, timedOut, output: all.output + remark };
  });
}

/** Runs a list as bash would, and gives the output of all with the exit code of the last. */
async function runSteps(
  steps: ScriptStep[],
  run: (command: string, step: ScriptStep) => Promise<CommandResult>,
): Promise<CommandResult> {
  let all: CommandResult = { exitCode: 0, timedOut: false, output: '', stdout: '', stderr: '' };
  let directory = '';
  for (const step of steps) {
    if (step.after === (all.exitCode === 0 ? '||' : '&&')) continue;
    const result = await run(directory + step.command, step);
    all = {
      ...result,
      // A step that cleans up may fail only because an earlier one was blocked.
      blocked: result.exitCode === 0 ? undefined : (all.blocked ?? result.blocked),
      output: all.output + result.output,
      stdout: all.stdout + result.stdout,
      stderr: all.stderr + result.stderr,
    };
    if (result.exitCode === null) break;
    if (step.isCd && result.exitCode === 0) directory += `${step.command} && `;
  }
  return all;
}
