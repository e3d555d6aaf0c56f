import { BUILTIN } from '../../../shared/agent/engines';
import { can } from '../../../shared/capabilities';
import type { MemberState } from '../../../shared/activity';
import type { MergedState } from '../../../shared/contract/git/review';
import type { Commands } from '../../../shared/project/commands';
import { formatCost, plural } from '../../../shared/format';
import { sameName } from '../../../shared/names';
import { describeGrants } from '../../../shared/project/sandbox';
import type { TeamOptions } from '../../../shared/team';
import {
  type MemberView,
  shownState,
  type TeamSummary,
  type TeamView,
} from '../../../shared/views';
import {
  color,
  commandLine,
  showCost,
  showCostAndCache,
  facts,
  indent,
  lines,
  table,
  showTokens,
} from '../text';
import { describePullRequest } from '../../../shared/git/pull-request';

const STATE_COLORS: Record<MemberState, (text: string) => string> = {
  working: color.cyan,
  idle: color.green,
  waiting: color.yellow,
  retrying: color.yellow,
  failed: color.red,
  stopped: color.dim,
};

export const showState = (state: MemberState): string => STATE_COLORS[state](state);

export function showTeams(teams: TeamSummary[]): string {
  if (teams.length === 0) return `No teams yet. Try: ${commandLine('demo')}`;
  const kumikiTeams = teams.filter((team) => can(team).control);
  return table(
    teams.map((team) => {
      const { id, name, source, repo, problem } = team;
      // The word that other commands take for it.
      const label = kumikiTeams.some((team) => sameName(team.name, name)) ? id : name;
      return problem === undefined
        ? [label, source, shownState(team), repo ?? '']
        : [label, source, color.red('unreadable'), problem];
    }),
    ['TEAM', 'SOURCE', 'STATE', 'REPOSITORY'],
  );
}

export function showMembers(members: MemberView[]): string {
  if (members.length === 0) return 'No members.';
  const isMixed = members.some(({ engine }) => engine !== undefined);
  return table(
    members.map((member) => [
      member.name,
      ...(isMixed ? [member.engine ?? BUILTIN] : []),
      showState(member.state),
      member.taskId === undefined ? '' : `#${member.taskId}`,
      showTokens(member.usage),
      showCost(member.usage),
      member.detail ?? member.role,
    ]),
    ['MEMBER', ...(isMixed ? ['ENGINE'] : []), 'STATE', 'TASK', 'TOKENS', 'COST', ''],
  );
}

export function commandFacts({ setup, check }: Commands): Record<string, string> {
  return { Setup: setup || 'none', Check: check || color.yellow('none, so tasks land unchecked') };
}

/** With the setup and check that count, where those can be told. */
type ShownTeam = TeamView & { merged?: MergedState | null; commands?: Commands };

function optionFacts(options: TeamOptions, commands?: Commands): Parameters<typeof facts>[0] {
  return {
    Mode: options.mode,
    ...(commands ? commandFacts(commands) : { Setup: options.setup, Check: options.check }),
    'Commands may': describeGrants(options.grants ?? {}).join('; '),
    'Check timeout': options.checkTimeoutSeconds?.toString().concat(' s'),
    'Parallel checks': options.parallelChecks?.toString(),
    Review: options.review && 'every task',
    Reviewer:
      options.reviewer &&
      ['every task', options.reviewerEngine, options.reviewerModel].filter(Boolean).join(', '),
    Plans: `approved by the ${options.plans}`,
    Teammates: `at most ${options.teammates}`,
    Engine: options.engine,
    'Teammate engine': options.teammateEngine,
    'Allowed engines': options.allowedEngines?.join(', '),
    Model: options.model,
    'Teammate model': options.teammateModel,
    Effort: options.effort,
    'Teammate effort': options.teammateEffort,
  };
}

export function showTeam(view: ShownTeam): string {
  const { runner, outcome, options, merged, usage } = view;
  const pending = view.requests.filter((request) => request.status === 'pending').length;
  return lines(
    color.bold(view.name) + (view.demo ? ' (a demo: the model is scripted)' : ''),
    facts({
      State: runner
        ? `${view.state}, in ${runner.label} (process ${runner.pid})`
        : shownState(view),
      'Last run': outcome && [outcome.status, outcome.reason].filter(Boolean).join(': '),
      Goal: view.goal,
      'Pull request':
        view.pullRequest && `${view.pullRequest.url} (${describePullRequest(view.pullRequest)})`,
      Repository: view.repo,
      Folder: view.folder,
      Branch: view.branch && `${view.branch}, from ${view.base ?? 'its base'}`,
      Merged: merged
        ? `${merged.isWhole ? 'all of it' : plural(merged.taskIds.length, 'task')}, into ${merged.into}`
        : undefined,
      ...(options && optionFacts(options, view.commands)),
      Tokens: showTokens(usage),
      Cost: showCostAndCache(usage),
      Budget: typeof view.budget === 'number' ? formatCost(view.budget) : view.budget,
    }),
    '',
    showMembers([...view.members, ...view.formerMembers, ...(view.reviewers ?? [])]),
    pending > 0 &&
      `\n${plural(pending, 'pending request')}: ${commandLine('request', 'list', '--team', view.id)}`,
  );
}

/** A draft has its tasks and teammates already. */
export function showCreated({ id, name, branch = '', draft, commands }: ShownTeam): string {
  const steps = draft
    ? [['task', 'list'], ['resume']]
    : [['task', 'add', 'SUBJECT'], ['member', 'add', 'NAME'], ['resume']];
  return lines(
    `Created ${name}, on ${branch}.`,
    commands && facts(commandFacts(commands)),
    'Next:',
    ...steps.map((words) => indent(commandLine(...words, '--team', id))),
  );
}
