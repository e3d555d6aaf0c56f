import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OutputOf } from '../../../shared/contract';
import type { RunResult } from '../../../shared/contract/runs';
import { KumikiError, messageOf } from '../../../shared/errors';
import { sameName } from '../../../shared/names';
import type { TeamView } from '../../../shared/views';
import type { Cli } from '../cli';
import { stopSignal } from '../signals';
import { color, commandLine, printable, printableCopy } from '../text';
import { RequestPrompts } from './request-prompts';
import { RunNarrator } from './progress';
import { showOpening, showResult, whyUnfinished } from './report';
import { Screen } from './screen';

const RETRY_LOOK_MS = 1000;
const START_LOOK_MS = 20;

/** There is no run to follow until the model has answered, and a busy API may take minutes. */
async function withRetriesShown<Result>(
  cli: Cli,
  ownRuns: () => Promise<string[]>,
  start: () => Promise<Result>,
): Promise<Result> {
  process.stderr.write(color.dim('Starting…\n'));
  let said: string | undefined;
  const look = async (): Promise<void> => {
    for (const team of await ownRuns()) {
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

/** When the team's last run began, by the clock of the machine that runs it. */
async function startOfRun(cli: Cli, team: string): Promise<number> {
  const { events } = await cli.call('activity.read', { team });
  return (
    events.findLast((event) => event.type === 'run' && event.phase === 'started')?.at ??
    events[0]?.at ??
    0
  );
}

interface Following {
  team: string;
  since: number;
  stop: AbortSignal;
  /** Whether that signal only ends the following, and not the run. */
  leaves: () => boolean;
}

/** Shows a run that has started, and takes the user's answers, until it ends or the user leaves. */
async function watch(
  cli: Cli,
  { team, since, stop, leaves }: Following,
): Promise<RunResult | undefined> {
  const screen = new Screen(cli.interactive);
  const { say } = cli;
  cli.say = (text) => screen.say(text);
  cli.follows = true;
  const progress = new RunNarrator(screen, since);
  const prompts = new RequestPrompts(cli, team, screen);
  const catchUp = async (): Promise<void> =>
    progress.report(printableCopy(await cli.call('activity.read', { team })));
  const see = (view: TeamView): void => {
    progress.setView(view);
    prompts.update(view.requests);
  };

  const left = (stop.aborted ? Promise.resolve() : once(stop, 'abort')).then(() => {
    void prompts.close();
    if (leaves()) return undefined;
    screen.say(cli.interactive ? 'Stopping. Press Ctrl-C again to quit at once.' : 'Stopping.');
    return new Promise<never>(() => undefined);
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
    const whole = await Promise.race([Promise.all([ended, follow()]), left]);
    if (!whole) return undefined;
    const [result, stopListening] = whole;
    stopListening();
    await prompts.close();
    // The last events may still be on their way.
    progress.setTasks(printableCopy(result.tasks), []);
    await catchUp();
    return result;
  } finally {
    await prompts.close();
    screen.close();
    cli.say = say;
  }
}

/**
 * Starts a run, follows it, and prints its result. A host's run is stopped by Ctrl-C alone: it is
 * there to outlive a terminal that closes, or a laptop that shuts down.
 */
export async function followRun(
  cli: Cli,
  name: string | undefined,
  start: () => Promise<OutputOf<'team.run'>>,
): Promise<void> {
  const isRemote = cli.host !== undefined;
  const running = (): Promise<string[]> => cli.call('runtime.running', {});
  // A host also runs teams that this command must leave alone.
  const others = await running();
  let own = name;
  const ownRuns = async (): Promise<string[]> =>
    (await running()).filter(
      (team) => !others.includes(team) && (!isRemote || sameName(team, own ?? '')),
    );

  const now = Date.now();
  const stop = stopSignal();
  const leaves = (): boolean => isRemote && stop.reason !== 'SIGINT';
  let isStarting = true;
  async function stopOwnRuns(): Promise<void> {
    let teams: string[];
    // The signal may come before there is a run, and a start lasts until the model has answered.
    do {
      teams = await ownRuns();
      if (teams.length === 0) await sleep(START_LOOK_MS);
    } while (teams.length === 0 && isStarting);
    await Promise.all(teams.map((team) => cli.call('team.stop', { team })));
  }
  const stopRuns = (): void => {
    if (!leaves()) stopOwnRuns().catch((error: unknown) => cli.warn(messageOf(error)));
  };
  stop.addEventListener('abort', stopRuns);
  const starting = cli.interactive ? withRetriesShown(cli, ownRuns, start) : start();
  const { team, warnings } = await starting.finally(() => (isStarting = false));
  own = team;
  // On a host, the run may be known as this command's only now.
  if (stop.aborted) stopRuns();
  for (const warning of warnings) cli.warn(warning);
  const since = isRemote ? await startOfRun(cli, team) : now;
  await followToEnd(cli, { team, since, stop, leaves });
}

/** Follows a run that another process has: the window, a terminal or a host. */
export async function joinRun(cli: Cli, team: string): Promise<void> {
  if (!(await cli.isRunning(team))) {
    throw new KumikiError(
      'refused',
      `${team} is not running: see how it stands with ${commandLine('team', 'show', team)}`,
    );
  }
  const since = await startOfRun(cli, team);
  await followToEnd(cli, { team, since, stop: stopSignal(), leaves: () => true });
}

async function followToEnd(cli: Cli, following: Following): Promise<void> {
  const { team } = following;
  const result = await watch(cli, following);
  if (!result) {
    cli.print(
      { team, status: 'running' },
      () =>
        `${printable(team)} goes on. To follow it again: ${commandLine('follow', '--team', team)}`,
    );
    return;
  }
  const view = await cli.call('team.show', { team });
  const into = cli.json ? undefined : await mergeTarget(cli, view);
  cli.print({ ...result, usage: view.usage }, (shown) =>
    showResult(shown, printableCopy({ ...view, into, here: cli.path('.') })),
  );
  const problem = whyUnfinished(result);
  if (problem !== undefined) cli.fail(problem);
  else if (result.status === 'finished' && result.reason !== undefined) cli.warn(result.reason);
}
