import type { CommandRunner } from '../../../exec/command-runner';
import type { AgentWorktree } from '../../worktree/agent-worktree';
import type { CheckWorktree, Contents } from '../check/worktree';

interface Reviewer {
  name: string;
  runnerAt: (port: number) => CommandRunner;
  tell: (text: string) => void;
}

/**
 * Where a reviewer reads and runs a task's work. As in a check's, nothing that is done there lasts.
 * Setup waits for the first command that may need it.
 */
export async function openReviewWorktree(
  worktree: CheckWorktree,
  contents: Contents,
  { name, runnerAt, tell }: Reviewer,
): Promise<AgentWorktree> {
  const { path } = worktree;
  const preparation = await worktree.prepare(contents);
  const runner = runnerAt(preparation.port);

  async function setUp(signal: AbortSignal): Promise<void> {
    if (preparation.isWarm) return;
    const { setup: command } = contents;
    const result = command
      ? await runner.runUnattended({ kind: 'setup', command, signal })
      : undefined;
    if (result?.passed !== false) return preparation.keep();
    tell(`Setup failed in your worktree, so it may lack its packages.\n\n${result.output}`);
  }
  let settingUp: Promise<void> | undefined;
  const warm = (signal: AbortSignal): Promise<void> => (settingUp ??= setUp(signal));
  return { name, path, runner, ready: () => Promise.resolve(), warm, startScratch: warm };
}
