import { type Command, Option } from '@commander-js/extra-typings';
import { setTimeout } from 'node:timers/promises';
import { KumikiError } from '../../../../shared/errors';
import {
  describePullRequest,
  type News,
  type PullRequest,
} from '../../../../shared/git/pull-request';
import type { Cli } from '../../cli';
import { commandInTeam } from '../../options';
import { taskTitle } from '../../show/tasks';
import { trustOption } from '../../team-options';
import { stoppable } from '../../signals';
import { color, lines } from '../../text';
import { withTrust } from '../../trust';

const WATCH_EVERY_MS = 60_000;

const isNew = ({ status }: News): boolean => status === 'new';

function showNews(news: News): string {
  const { id, title, text, url, status, taskId } = news;
  if (isNew(news)) {
    return `\n${color.yellow(`${id}. ${title}`)}\n${`${url}\n${text}`.trimEnd().replace(/^/gm, '   ')}`;
  }
  const state = status === 'pushed' ? 'is pushed' : 'is pushed when it has landed';
  return `\n${id}. ${title}: task #${taskId ?? '?'} ${state}.`;
}

function showPull(team: string, pull: PullRequest): string {
  const shown = pull.news.filter(({ status }) => !['dismissed', 'outdated'].includes(status));
  return lines(
    `${pull.url} is ${describePullRequest(pull)}.`,
    ...shown.map(showNews),
    shown.some((one) => isNew(one) && one.kind !== 'problem') &&
      `\nHand it to the team: kumiki pr fix --team ${team}`,
  );
}

/** Why what is stored may not be how things stand. */
function troubleOf({ unavailable, news }: PullRequest): string | undefined {
  const problem = news.find(({ kind, status }) => kind === 'problem' && status !== 'outdated');
  return unavailable?.reason ?? (problem && `${problem.title}. ${problem.text}`);
}

export function pullRequestCommands(program: Command, cli: Cli): void {
  const group = program.command('pr').description("follow a team's pull request");
  const refresh = (team: string): Promise<PullRequest> => cli.call('pullRequest.refresh', { team });

  async function watch(team: string): Promise<void> {
    const told = new Set<string>();
    let last = '';
    for (;;) {
      const pull = await refresh(team);
      const news = pull.news.filter(({ id, status }) => !told.has(id + status));
      for (const { id, status } of news) told.add(id + status);
      const state = describePullRequest(pull) + (pull.unavailable?.reason ?? '');
      if (state !== last && pull.unavailable) cli.warn(pull.unavailable.reason);
      if (state !== last || news.length > 0) {
        cli.print({ ...pull, news }, (shown) => showPull(team, shown));
      }
      if (pull.state !== 'open') return;
      last = state;
      await setTimeout(WATCH_EVERY_MS);
    }
  }

  commandInTeam(group, 'status', 'show its failed checks and new comments')
    .addOption(new Option('--follow', 'keep looking until it is closed').conflicts('json'))
    .action(async ({ team, follow }) => {
      if (follow) return watch(team);
      const pull = await stoppable(cli, () => refresh(team));
      cli.print(pull, (shown) => showPull(team, shown));
      const trouble = troubleOf(pull);
      if (trouble) cli.fail(trouble);
    });

  commandInTeam(group, 'fix', 'hand those to the team, run it, and push what lands')
    .argument('[items...]', 'their numbers in "pr status" (default: all that are new)')
    .addOption(trustOption)
    .action(async (items, { team, trust }) => {
      const pull = items.length > 0 ? undefined : await refresh(team);
      const open = pull?.news.filter((one) => isNew(one) && one.kind !== 'problem');
      const ids = open?.map(({ id }) => id) ?? items;
      if (pull && ids.length === 0) {
        throw new KumikiError('not_found', troubleOf(pull) ?? `Nothing is new on ${pull.url}.`);
      }
      const tasks = [];
      for (const id of ids) tasks.push(await cli.call('pullRequest.fix', { team, id }));
      if (await cli.isRunning(team)) {
        cli.print(tasks, (shown) => lines(...shown.map((task) => `Added ${taskTitle(task)}`)));
        return;
      }
      const { followRun } = await import('../../run/follow');
      await followRun(cli, team, () =>
        withTrust(cli, { team, trust }, () => cli.call('team.resume', { team })),
      );
      const after = (await cli.call('team.show', { team })).pullRequest;
      const trouble = after && troubleOf(after);
      if (trouble) cli.fail(trouble);
      else if (after?.news.some(({ id, status }) => ids.includes(id) && status === 'pushed')) {
        cli.say(`Pushed to ${after.url}`);
      }
    });

  commandInTeam(group, 'dismiss', 'leave a failure or a comment as it is')
    .argument('<items...>', 'their numbers in "pr status"')
    .action(async (items, { team }) => {
      for (const id of items) await cli.call('pullRequest.dismiss', { team, id });
      cli.print({ dismissed: items }, ({ dismissed }) => `Dismissed ${dismissed.join(', ')}.`);
    });
}
