import type { MemberState } from '../../../shared/activity';
import { plural } from '../../../shared/format';
import type { MemberView, TeamSummary, TeamView } from '../../../shared/views';
import { color, commandLine, costOf, indent, lines, table, tokensOf } from '../text';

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
  if (teams.length === 0) return 'No teams yet. Try: kumiki demo';
  return table(
    teams.map(({ name, source, state, repo, problem }) =>
      problem === undefined
        ? [name, source, state, repo ?? '']
        : [name, source, color.red('unreadable'), problem],
    ),
    ['TEAM', 'SOURCE', 'STATE', 'REPOSITORY'],
  );
}

export function showMembers(members: MemberView[]): string {
  if (members.length === 0) return 'No members.';
  return table(
    members.map((member) => [
      member.name,
      showState(member.state),
      member.taskId === undefined ? '' : `#${member.taskId}`,
      tokensOf(member.usage),
      costOf(member.usage),
      member.detail ?? member.role,
    ]),
    ['MEMBER', 'STATE', 'TASK', 'TOKENS', 'COST', ''],
  );
}

export function showTeam(view: TeamView): string {
  const { runner, outcome, options, usage } = view;
  const facts = Object.entries({
    State: runner ? `${view.state}, in ${runner.label} (process ${runner.pid})` : view.state,
    'Last run': outcome && [outcome.status, outcome.reason].filter(Boolean).join(': '),
    Goal: view.goal,
    Repository: view.repo,
    Branch: view.branch && `${view.branch}, from ${view.base ?? 'its base'}`,
    Mode: options?.mode,
    Check: options?.check,
    Model: view.demo ? 'scripted (a demo)' : options?.model,
    Tokens: tokensOf(usage),
    Cost: options?.budget ? `${costOf(usage)} of $${options.budget}` : costOf(usage),
  });
  const pending = view.requests.filter((request) => request.status === 'pending').length;
  return lines(
    color.bold(view.name),
    indent(table(facts.flatMap(([name, fact]) => (fact ? [[color.dim(name), fact]] : [])))),
    '',
    showMembers([...view.members, ...view.formerMembers]),
    pending > 0 &&
      `\n${plural(pending, 'pending request')}: ${commandLine('request', 'list', '--team', view.id)}`,
  );
}
