import { join } from 'node:path';
import type { CommandRunner } from '../../../exec/command-runner';
import type { Repository } from '../../../git/repository';
import type { AgentWorktree } from '../../worktree/agent-worktree';
import { CheckWorktree, checksFolder, type Contents } from '../check/worktree';

interface Place {
  name: string;
  number: number;
  repo: Repository;
  teamFolder: string;
  runnerAt: (path: string, port: number) => CommandRunner;
  /** For the reviewer. */
  tell: (text: string) => void;
}

/**
 * Where a reviewer reads and runs a task's work. As in a check's, nothing that is done there lasts.
 * Setup waits for the first command that may need it.
 */
export async function openReviewWorktree(place: Place, contents: Contents): Promise<AgentWorktree> {
  const path = join(checksFolder(place.teamFolder), `review-${place.number}`);
  const preparation = await new CheckWorktree(place.repo, path).prepare(contents);
  const runner = place.runnerAt(path, preparation.port);

  async function setUp(signal: AbortSignal): Promise<void> {
    if (preparation.isWarm) return;
    const { setup: command } = contents;
    const result = command
      ? await runner.runUnattended({ kind: 'setup', command, signal })
      : undefined;
    if (result?.passed !== false) return preparation.keep();
    place.tell(`Setup failed in your worktree, so it may lack its packages.\n\n${result.output}`);
  }
  let settingUp: Promise<void> | undefined;
  const warm = (signal: AbortSignal): Promise<void> => (settingUp ??= setUp(signal));
  return {
    name: place.name,
    path,
    runner,
    ready: () => Promise.resolve(),
    warm,
    startScratch: warm,
  };
}
