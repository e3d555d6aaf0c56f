import type { ScriptStep } from '../script/outside';
import type { CommandResult } from './run';

/** Runs a list as bash would, and gives the output of all with the exit code of the last. */
export async function runSteps(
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
