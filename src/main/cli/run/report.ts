import { commandsInEffect } from '../../../shared/project/commands';
import type { RunResult } from '../../../shared/contract/runs';
import { plural } from '../../../shared/format';
import type { TeamView } from '../../../shared/views';
import { showTasks } from '../show/tasks';
import { commandFacts } from '../show/teams';
import { addUsage } from '../../../shared/agent/usage';
import {
  color,
  commandLine,
  showCost,
  showCostAndCache,
  facts,
  indent,
  lines,
  showTokens,
} from '../text';

export function showOpening(view: TeamView): string {
  const { name, repo = '', branch = '', demo } = view;
  return lines(
    `${color.bold(name)} works on ${branch}, in ${repo}`,
    facts(commandFacts(commandsInEffect(view.projectCommands, view.options))),
    demo && color.yellow('This is a demo: the model is scripted. Git, files and tests are real.'),
  );
}

/** Why the run is not a success, if it is not. A draft that was asked for is one. */
export function whyUnfinished({ status, reason, tasks, team }: RunResult): string | undefined {
  const open = tasks.filter((task) => task.status !== 'completed').length;
  if (status === 'drafted' || (status === 'finished' && open === 0)) return undefined;
  if (status === 'stopped') {
    return `${reason ?? 'The run was stopped.'} Go on with: ${commandLine('resume', '--team', team)}`;
  }
  return reason ?? `The run ended with ${plural(open, 'task')} not completed.`;
}

/** `into` is the user's branch to merge into, if there is one. `here` needs no `--repo`. */
type Setting = TeamView & { into: string | undefined; here: string };

function nextSteps(result: RunResult, view: Setting): string[] {
  const { id, into, repo, here } = view;
  // Its work is half done, and how to go on is said with the reason.
  if (result.status === 'stopped') return [];
  const resume = commandLine('resume', '--team', id);
  if (result.status === 'drafted') return [`Edit the tasks, then start them: ${resume}`];

  const where = repo === undefined || repo === here ? [] : ['--repo', repo];
  const check = commandsInEffect(view.projectCommands, view.options).check ? ['--check'] : [];
  const merge = (branch: string): string =>
    commandLine('merge', branch, '--into', into ?? 'BRANCH', ...check, ...where);
  const landed = result.tasks.some((task) => task.status === 'completed');
  return [
    ...(landed ? [`Merge it (--dry-run previews): ${merge(result.branch)}`] : []),
    ...result.unlanded.map((branch) => `Work that did not land: ${merge(branch)}`),
    `${result.status === 'finished' ? 'Ask for more' : 'Go on'}: ${resume} [MESSAGE]`,
  ];
}

export function showResult(result: RunResult, view: Setting): string {
  const { summary, tasks, branch } = result;
  const done = tasks.filter((task) => task.status === 'completed').length;
  const reviews = view.reviewers?.map(({ usage }) => usage) ?? [];
  const reviewing =
    reviews.length > 0 ? `, of which ${showCost(reviews.reduce(addUsage))} for reviews` : '';
  const spent = view.demo
    ? ''
    : ` ${showTokens(view.usage)} tokens, cost ${showCostAndCache(view.usage)}${reviewing}.`;
  return lines(
    result.status !== 'stopped' && summary.trim() !== '' && `\n${summary.trim()}`,
    tasks.length > 0 && `\n${showTasks(tasks)}`,
    `\n${done} of ${plural(tasks.length, 'task')} completed, on ${color.bold(branch)}.${spent}`,
    result.unchecked !== undefined &&
      color.yellow(`${plural(result.unchecked, 'task')} landed unchecked.`),
    ...nextSteps(result, view).map((step) => indent(step)),
  );
}
