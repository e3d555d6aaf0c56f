import type { OutputOf } from '../../../shared/contract';
import type { RunResult } from '../../../shared/contract/runs';
import { messageOf } from '../../../shared/errors';
import type { TeamView } from '../../../shared/views';
import type { Cli } from '../cli';
import { stopSignal } from '../signals';
import { color, printableCopy } from '../text';
import { RequestPrompts } from './request-prompts';
import { RunNarrator } from './progress';
import { showOpening, showResult, whyUnfinished } from './report';
import { Screen } from './screen';

const RETRY_LOOK_MS = 1000;

/** There is no run to follow until the model has answered, and a busy API may take minutes. */
async function withRetriesShown<Result>(cli: Cli, start: () => Promise<Result>): Promise<Result> {
  process.stderr.write(color.dim('Starting…\n'));
  let said: string | undefined;
  const look = async (): Promise<void> => {
    for (const team of await cli.call('runtime.running', {})) {
      const { members } = await cli.call('team.show', { team });
      const why = members.find(({ state }) => state === 'retrying')?.detail;
      if (why === undefined || why === said) continue;
      said = why;
      cli.warn(`Trying again: ${why}.`);
    }
  };
  // A start that fails takes its team away, and gives the reason itself.
  const timer = setInterval(() => void look().catch(() => undefined), RETRY_LOOK_MS);
  try {
    return await start();
  } finally {
    clearInterval(timer);
  }
}

/** The base, if it is a branch: a team may also start from a tag, a commit or a remote's branch. */
async function mergeTarget(cli: Cli, { repo, base }: TeamView): Promise<string | undefined> {
  if (repo === undefined || base === undefined) return undefined;
  // A hint is no reason to withhold the result.
  const found = await cli.call('repo.inspect', { repo }).catch(() => undefined);
  return !found || found.branches.includes(base) ? base : found.branch;
}

/** Shows a run that has started, and takes the user's answers, until it ends. */
async function watch(cli: Cli, team: string, since: number, stop: AbortSignal): Promise<RunResult> {
  const screen = new Screen(cli.interactive);
  const progress = new RunNarrator(screen, since);
  const prompts = new RequestPrompts(cli, team, screen);
  const catchUp = async (): Promise<void> =>
    progress.report(printableCopy(await cli.call('activity.read', { team })));
  const see = (view: TeamView): void => {
    progress.setView(view);
    prompts.update(view.requests);
  };

  stop.addEventListener('abort', () => {
    void prompts.close();
    screen.say(cli.interactive ? 'Stopping. Press Ctrl-C again to quit at once.' : 'Stopping.');
  });

  const ended = cli.call('team.wait', { team });
  const follow = async (): Promise<() => void> => {
    const first = printableCopy(await cli.call('team.show', { team }));
    screen.say(showOpening(first));
    const stopListening = await cli.on((event) => {
      if (event.type === 'team') see(event.view);
      if (event.type === 'tasks') progress.setTasks(event.changed, event.removed);
      if (event.type === 'activity') progress.report(event);
    });
    const { view, tasks } = printableCopy(await cli.call('team.watch', { team }));
    progress.setTasks(tasks, []);
    see(view);
    await catchUp();
    return stopListening;
  };

  try {
    const [result, stopListening] = await Promise.all([ended, follow()]);
    stopListening();
    await prompts.close();
    // The last events may still be on their way.
    progress.setTasks(printableCopy(result.tasks), []);
    await catchUp();
    return result;
  } finally {
    await prompts.close();
    screen.close();
  }
}

/** Starts a run, follows it, and prints its result. */
export async function followRun(
  cli: Cli,
  start: () => Promise<OutputOf<'team.run'>>,
): Promise<void> {
  const since = Date.now();
  const stop = stopSignal();
  const stopRuns = (): void => {
    cli.stopRuns().catch((error: unknown) => cli.warn(messageOf(error)));
  };
  stop.addEventListener('abort', stopRuns);
  const { team, warnings } = await (cli.interactive ? withRetriesShown(cli, start) : start());
  // The signal may have come before there was a run to stop.
  if (stop.aborted) stopRuns();
  for (const warning of warnings) cli.warn(warning);

  const result = await watch(cli, team, since, stop);
  const view = await cli.call('team.show', { team });
  const into = cli.json ? undefined : await mergeTarget(cli, view);
  cli.print({ ...result, usage: view.usage }, (shown) =>
    showResult(shown, printableCopy({ ...view, into })),
  );
  const problem = whyUnfinished(result);
  if (problem !== undefined) cli.fail(problem);
  else if (result.status === 'finished' && result.reason !== undefined) cli.warn(result.reason);
}
